/* The data of audience.Fan. sidlc adds the rest. */
// DO-NOT-DELETE splicer.begin(audience.Fan._implementation)
int32_t heard = 0;
// DO-NOT-DELETE splicer.end(audience.Fan._implementation)
