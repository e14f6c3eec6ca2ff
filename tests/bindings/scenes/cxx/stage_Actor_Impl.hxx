/* The data of stage.Actor. sidlc adds the rest. */
// DO-NOT-DELETE splicer.begin(stage.Actor._implementation)
int32_t total = 100;
// DO-NOT-DELETE splicer.end(stage.Actor._implementation)
