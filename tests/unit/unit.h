// What a unit test program gives the shared main().
#ifndef FFSND_TESTS_UNIT_H
#define FFSND_TESTS_UNIT_H

#include <check.h>

void add_tests(TCase *tests);

#endif
