lib-srcs += $(addprefix host/live/,link.c log_file.c plain_text.c port_users.c recorder.c \
	relay.c screen.c serial.c tally.c tcp.c typist.c watcher.c)
lib-ldlibs += -lserialport
