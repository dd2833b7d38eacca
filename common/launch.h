// What `ffsndctl launch` and the drop-ins that it loads into a game agree on.
#ifndef FFSND_LAUNCH_H
#define FFSND_LAUNCH_H

#define LAUNCH_NAME_VARIABLE "FFSND_NAME"
#define LAUNCH_LAYOUT_VARIABLE "FFSND_LAYOUT"
// Names a datagram socket, to which a drop-in sends a byte when it has connected.
#define LAUNCH_REPORT_VARIABLE "FFSND_LAUNCHER"

#ifndef _WIN32
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

// The address is abstract, so that a launcher that is killed leaves no file.
static inline struct sockaddr_un launch_report_address(const char *name) {
	struct sockaddr_un address = {AF_UNIX};
	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s", name);
	return address;
}
#endif

#endif
