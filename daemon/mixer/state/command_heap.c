#include "mixer/state/command_heap.h"

// `heap_previous` is the parent of a first child, and the previous sibling of any other.

static bool precedes(const struct mix_command *a, const struct mix_command *b) {
	return a->frame != b->frame ? a->frame < b->frame : a->order < b->order;
}

// Joins two roots. The links of the result to its own siblings are left for the caller.
static struct mix_command *meld(struct mix_command *a, struct mix_command *b) {
	if (!a || !b) {
		return a ? a : b;
	}
	struct mix_command *parent = precedes(a, b) ? a : b, *child = parent == a ? b : a;
	child->heap_previous = parent;
	child->heap_sibling = parent->heap_child;
	if (child->heap_sibling) {
		child->heap_sibling->heap_previous = child;
	}
	parent->heap_child = child;
	return parent;
}

// In pairs from the front, then into one from the back.
static struct mix_command *meld_siblings(struct mix_command *first) {
	struct mix_command *pairs = NULL, *root = NULL;
	while (first) {
		struct mix_command *second = first->heap_sibling;
		struct mix_command *rest = second ? second->heap_sibling : NULL;
		struct mix_command *pair = meld(first, second);
		pair->heap_sibling = pairs;
		pairs = pair;
		first = rest;
	}
	while (pairs) {
		struct mix_command *rest = pairs->heap_sibling;
		root = meld(root, pairs);
		pairs = rest;
	}
	return root;
}

void command_heap_add(struct command_heap *scheduled, struct mix_command *command) {
	command->heap_child = NULL;
	scheduled->first = meld(scheduled->first, command);
}

void command_heap_remove(struct command_heap *scheduled, struct mix_command *command) {
	struct mix_command *children = meld_siblings(command->heap_child);
	if (command == scheduled->first) {
		scheduled->first = children;
		return;
	}
	struct mix_command *previous = command->heap_previous, *sibling = command->heap_sibling;
	if (previous->heap_child == command) {
		previous->heap_child = sibling;
	} else {
		previous->heap_sibling = sibling;
	}
	if (sibling) {
		sibling->heap_previous = previous;
	}
	scheduled->first = meld(scheduled->first, children);
}
