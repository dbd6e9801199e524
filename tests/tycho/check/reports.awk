# SPDX-License-Identifier: MIT
# Usage: awk -f reports.awk bugs.cu REPORTS
# Prints each marked line that is in no report with its headline, and each report whose
# own line is not marked for it. Then it prints how many reports there were.
FNR == NR {
	if (FNR > 1 && split($0, parts, "; // ") == 2)
		expected[FNR] = parts[2]
	next
}

function line_in(text) {
	return match(text, /bugs\.cu:[0-9]+/) ? substr(text, RSTART + 8, RLENGTH - 8) : 0
}

/^[^ ]*bugs\.cu:[0-9]+: / {
	split($0, parts, ": ")
	headline = parts[2]
	reports++
	if (expected[line_in($0)] != headline)
		print "unexpected: " $0
	found[line_in($0), headline] = 1
}

/^    (in no order|while)/ {
	found[line_in($0), headline] = 1
}

END {
	for (line in expected)
		if (expected[line] != "" && !found[line, expected[line]])
			print "missed: line " line ", " expected[line]
	print reports + 0 " reports"
}
