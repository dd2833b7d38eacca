#include "base/budget.h"

bool budget_reserve(struct budget *budget, size_t bytes, struct fault *fault) {
	size_t limit = budget->limit, used = budget->used;
	do {
		size_t room = limit > used ? limit - used : 0;
		if (bytes > room) {
			const double mib = 1 << 20;
			fault_set(fault, FAULT_LIMIT,
				  "needs %.1f MiB of memory, and %.1f of %.0f MiB are free; unload "
				  "sounds, or raise memory_mib in ffsnd.conf",
				  (double)bytes / mib, (double)room / mib, (double)limit / mib);
			fault->shortfall = bytes <= limit ? bytes - room : 0;
			return false;
		}
	} while (!atomic_compare_exchange_weak(&budget->used, &used, used + bytes));
	return true;
}

void budget_release(struct budget *budget, size_t bytes) {
	budget->used -= bytes;
}
