/* What the votes on a cohort's tree are about. One list, since the two sides of a proxy may share a tree. */
#ifndef PRMI_WIRE_TOPICS_H
#define PRMI_WIRE_TOPICS_H

enum prmi_topic {
    /* A callee's, about one call */
    PRMI_ON_PIECES,    /* they have come by its new plan */
    PRMI_ON_EARLY_RUN, /* whether any rank has run it */
    PRMI_ON_ARGUMENTS,
    PRMI_ON_SUCCESS,
    PRMI_IN_METHOD,
    PRMI_IN_DESTRUCTOR,
    /* A caller's, about one proxy */
    PRMI_ON_CONNECTING,
    PRMI_ON_RESULTS,
    PRMI_ON_PARTS,
    PRMI_ON_LOSS,
    /* The cohort's */
    PRMI_ON_ENDING
};

#endif
