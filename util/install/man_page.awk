# Turns a program's --help into its man page. The variables name, version and docs must be set.

function roff(text,    pieces, count, i) {
	count = split(text, pieces, /\\/)
	text = pieces[1]
	for (i = 2; i <= count; i++)
		text = text "\\e" pieces[i]
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	gsub(/\^/, "\\(ha", text)
	gsub(/~/, "\\(ti", text)
	return text ~ /^\./ ? "\\&" text : text
}

function start(heading) {
	printf "%s", section == "EXAMPLES" ? ".fi\n" : ""
	section = heading
	print ".SH " heading
	printf "%s", section == "EXAMPLES" ? ".nf\n" : ""
}

# Two or more spaces separate an option from its description. After a command, one is enough.
function entry(line) {
	sub(/^ +/, "", line)
	match(line, section == "COMMANDS" ? " +" : "  +")
	term = roff(substr(line, 1, RSTART - 1))
	print ".TP"
	print section == "COMMANDS" ? "\\fB" roff(name "-") term "\\fR(1)" : "\\fB" term "\\fR"
	print roff(substr(line, RSTART + RLENGTH))
}

NR == 1 {
	usage = substr($0, length("Usage: ") + 1)
	next
}

NR == 3 {
	print ".TH " toupper(roff(name)) " 1 \"\" \"fwtrace " version "\" \"User Commands\""
	print ".nh\n.ad l"
	start("NAME")
	print roff(name) " \\- " roff(tolower(substr($0, 1, 1)) substr($0, 2, length($0) - 2))
	start("SYNOPSIS")
	print roff(usage)
	start("DESCRIPTION")
}

/^Commands .*:$/ {
	if (section != "COMMANDS")
		start("COMMANDS")
	print ".SS " roff(substr($0, 1, length($0) - 1))
	next
}

/^[A-Z][a-z]+:$/ {
	start(toupper(substr($0, 1, length($0) - 1)))
	after_blank = 0
	next
}

/^$/ {
	after_blank = NR > 3
	next
}

section == "OPTIONS" || section == "COMMANDS" {
	entry($0)
	next
}

{
	if (after_blank)
		print ".PP"
	after_blank = 0
	if (section == "EXAMPLES")
		sub(/^  /, "")
	print roff($0)
}

END {
	start("EXIT STATUS")
	print "0 if there is a result, with any loss summarised on standard error;"
	print "1 if there is none; 2 for a wrong call. The manual gives any others."
	start("SEE ALSO")
	print (name == "fwtrace" ? "The" : "\\fBfwtrace\\fR(1), and the") " manual in"
	print "\\fI" roff(docs) "\\fR."
}
