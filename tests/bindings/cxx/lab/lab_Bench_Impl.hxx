/* The data of lab.Bench. sidlc adds the rest. */
// DO-NOT-DELETE splicer.begin(lab.Bench._implementation)
static inline std::string diary, failing_stage;
bool is_last_rank = true;
int32_t posts = 0;
sidl::array<double> saved;
Spoon subscriber;
// DO-NOT-DELETE splicer.end(lab.Bench._implementation)
