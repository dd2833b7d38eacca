#include <string.h>

#include "common/nearest.h"
#include "common/util.h"
#include "unit.h"

static const struct {
	const char *typed, *meant;
} slips[] = {
	{"gian", "gain"},
	{"pich", "pitch"},
	{"positionn", "position"},
	{"pam", "pan"},
};

START_TEST(test_a_slip_finds_the_name_meant) {
	struct nearest nearest = nearest_begin(slips[_i].typed, strlen(slips[_i].typed));
	for (size_t i = 0; i < COUNT_OF(slips); i++)
		nearest_offer(&nearest, slips[i].meant);
	ck_assert_str_eq(nearest.best, slips[_i].meant);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_a_slip_finds_the_name_meant, 0, COUNT_OF(slips));
}
