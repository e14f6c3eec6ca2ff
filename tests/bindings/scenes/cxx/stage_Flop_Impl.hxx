/* The data of stage.Flop. sidlc adds the rest. */
// DO-NOT-DELETE splicer.begin(stage.Flop._implementation)
int32_t number = 0;
// DO-NOT-DELETE splicer.end(stage.Flop._implementation)
