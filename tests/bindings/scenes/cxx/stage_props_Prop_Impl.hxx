/* The data of stage.props.Prop. sidlc adds the rest. */
// DO-NOT-DELETE splicer.begin(stage.props.Prop._implementation)
int32_t number = 7;
static inline int32_t count = 0;
// DO-NOT-DELETE splicer.end(stage.props.Prop._implementation)
