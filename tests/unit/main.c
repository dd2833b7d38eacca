#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "unit.h"

// Long enough for a sanitizer on a busy machine.
#define TEST_SECONDS_MAX 240

int main(void) {
	TCase *tests = tcase_create("unit");
	tcase_set_timeout(tests, TEST_SECONDS_MAX);
	add_tests(tests);

	Suite *suite = suite_create(program_invocation_short_name);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
	srunner_free(runner);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
