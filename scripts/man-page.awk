# Fills in the options of a man page from its command's --help, so that they have one source.
#
# usage: COMMAND --help | awk -f man-page.awk - PAGE.in
# In the help, an option's line starts with two spaces and a dash, and a line that ends in a colon
# just above one is a heading. The page gets them in the place of its line @OPTIONS@.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return text
}

# "-o, --output=FILE" has its names in bold, and its value in italics.
function tag(spelling,    value) {
    if (match(spelling, /\[?=.*$| [A-Z].*$|N$/)) {
        value = substr(spelling, RSTART)
        spelling = substr(spelling, 1, RSTART - 1)
    }
    gsub(/, /, "\001", spelling)
    spelling = escaped(spelling)
    gsub(/\001/, "\\fR, \\fB", spelling)
    return "\\fB" spelling "\\fI" escaped(value) "\\fR"
}

function describe(text) {
    options = options "\\&" escaped(text) ".\n"
}

NR == FNR && /^  -/ {
    if (previous ~ /:$/)
        options = options ".SS " substr(previous, 1, length(previous) - 1) "\n"
    line = substr($0, 3)
    has_text = match(line, /  +/)
    text = substr(line, RSTART + RLENGTH)
    options = options ".TP\n" tag(has_text ? substr(line, 1, RSTART - 1) : line) "\n"
    if (has_text)
        describe(text)
}

# A long spelling has its text on the next line.
NR == FNR && /^    / && previous ~ /^  -/ && !has_text {
    describe(substr($0, match($0, /[^ ]/)))
}

NR == FNR {
    previous = $0
    next
}

$0 == "@OPTIONS@" {
    printf "%s", options
    next
}

{ print }

END { exit options == "" }
