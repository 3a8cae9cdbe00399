lib-srcs += $(addprefix host/view/flame/,folded.c stack_tree.c svg.c)

$(BUILD)/obj/host/view/flame/svg.o: host/view/flame/flame.js
