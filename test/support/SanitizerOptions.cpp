// Linked into every program of a build with INGOT_SANITIZE. A finding aborts, because the
// sanitizers' usual exit status is also that of a clean refusal, which tests accept.

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the runtimes' names.

/// LLVM and libprotobuf are not instrumented, so they undo none of their headers' poisoning.
extern "C" const char *__asan_default_options() {
  return "abort_on_error=1:allow_user_poisoning=0:detect_container_overflow=0";
}

extern "C" const char *__ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
