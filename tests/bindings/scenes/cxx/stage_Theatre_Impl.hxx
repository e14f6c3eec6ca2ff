/* The data of stage.Theatre. sidlc adds the rest. */
// DO-NOT-DELETE splicer.begin(stage.Theatre._implementation)
int32_t total = 0;
// DO-NOT-DELETE splicer.end(stage.Theatre._implementation)
