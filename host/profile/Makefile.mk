lib-srcs += host/profile/call_graph.c host/profile/profile.c
