"""Shared by the tests and the benchmark of the function tracer."""

# What tests/apps/tracer_calls/main.c implies.
TRACER_CALLS_ARCS = {
    ("platform_start", "main"): 1,
    ("main", "outer"): 2,
    ("outer", "inlined"): 4,
    ("outer", "leaf"): 2,
    ("main", "with_array"): 1,
    ("with_array", "inlined"): 1,
    ("main", "recurse"): 1,
    ("recurse", "recurse"): 99,
    ("opted_out", "leaf"): 1,
    ("main", "pause_twice"): 1,
    ("pause_twice", "leaf"): 1,
    ("main", "catcher"): 1,
    ("catcher", "doomed"): 3,
    ("doomed", "thrower"): 3,
    ("catcher", "inlined"): 1,
    ("interrupt_root", "on_tick"): 100,
    ("on_tick", "count_tick"): 100,
}
