/* A fuzzer's short inputs should reach a limit too, and not pay for a large one. */
#pragma once

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define SMALLER_IF_FUZZING(usual, small) (small)
#else
#define SMALLER_IF_FUZZING(usual, small) (usual)
#endif
