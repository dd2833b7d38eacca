// What `ffsndctl launch` and the drop-in dsound.dll agree on.
//
// Wine's Winsock has no Unix sockets, so the launcher relays a pair of FIFOs to the daemon's
// socket. Its folder always offers one pair. A program takes that pair by making the folder
// RELAY_CLAIM, and at its first bytes the launcher offers a new pair and removes the claim.
#ifndef FFSND_WINE_H
#define FFSND_WINE_H

#define RELAY_VARIABLE "FFSND_RELAY" // names the folder
#define RELAY_CLAIM "/claim"
#define RELAY_TO_DAEMON "/to-daemon"
#define RELAY_FROM_DAEMON "/from-daemon"

// Text that only the drop-in contains.
#define DSOUND_SIGNATURE "This dsound.dll is ffsnd's drop-in."
// The name of the prefix's own dsound.dll, while the drop-in has its place.
#define DSOUND_DISPLACED "dsound-displaced.dll"

#endif
