# awk -f plot.awk SUMMARY: draws each leading row's ratio as a bar, on a logarithmic scale, in SVG.

function x_of(gain,    octaves) {
    octaves = log(gain) / log(2)
    return MIDDLE + OCTAVE * (octaves > REACH ? REACH + 0.2 : octaves < -REACH ? -REACH - 0.2 : octaves)
}

function text(x, y, anchor, words) {
    gsub(/`/, "", words)
    printf "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, words
}

function box(x, y, width, height, colour) {
    printf "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n", x, y, width, height, colour
}

BEGIN {
    FS = "\t"
    WIDTH = 1000; LABELS = 440; MIDDLE = 660; OCTAVE = 48; REACH = 4; TOP = 56; PITCH = 19
    MET = "#2b7bba"; MISSED = "#e08214"
}

$10 != "" && $13 == "leads" { rows[++count] = $0 }

END {
    height = TOP + PITCH * count + 12
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" %s>\n", WIDTH, height,
        "font-family=\"sans-serif\" font-size=\"12\""
    box(0, 0, WIDTH, height, "white")
    text(MIDDLE, 20, "middle", "prmi's speed over its peer's: further right is better")
    box(60, 10, 12, 12, MET); text(78, 20, "start", "target met")
    box(170, 10, 12, 12, MISSED); text(188, 20, "start", "target missed")
    box(300, 8, 2, 16, "black"); text(308, 20, "start", "target")
    for (octave = -REACH; octave <= REACH; octave++) {
        box(x_of(2 ^ octave) - 0.5, TOP - 6, 1, PITCH * count + 6, octave ? "#ddd" : "#777")
        text(x_of(2 ^ octave), TOP - 12, "middle", octave < 0 ? "1/" 2 ^ -octave : 2 ^ octave)
    }
    for (i = 1; i <= count; i++) {
        split(rows[i], row)
        y = TOP + PITCH * (i - 1)
        x = x_of(row[9])
        text(LABELS, y + 12, "end", row[2] " vs " row[4])
        box(x < MIDDLE ? x : MIDDLE, y + 2, x < MIDDLE ? MIDDLE - x : x - MIDDLE, 12, row[8] == "met" ? MET : MISSED)
        box(x_of(row[10]) - 1, y, 2, 16, "black")
        text(WIDTH - 10, y + 12, "end", row[6])
    }
    print "</svg>"
}
