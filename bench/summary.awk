# awk -f summary.awk SAMPLES ROWS: gives each row its figures, as tab-separated fields:
#   name, title, prmi's figure, the peer's title, the peer's figure, the ratio, the target, the verdict,
#   how many times better than the peer prmi is, and is meant to be, prmi's and the peer's processor time,
#   and "leads" for the row of each headline group that does worst against its target.
# A sample is a line of the work, the way, the value, and perhaps the processor time.

# Sorts the samples of one way into sorted[1..n], and gives n.
function sort_samples(key,    n, i, j, value) {
    n = count[key]
    for (i = 1; i <= n; i++) {
        value = samples[key, i]
        for (j = i; j > 1 && sorted[j - 1] > value; j--)
            sorted[j] = sorted[j - 1]
        sorted[j] = value
    }
    return n
}

function median(key,    n) {
    n = sort_samples(key)
    return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function digits(value) {
    return sprintf(value >= 99.5 ? "%.0f" : value >= 9.95 ? "%.1f" : value >= 0.1 ? "%.2f" : "%.2g", value)
}

function scale_of(value, kind) {
    return kind == "bytes" ? 1 / 1048576 : value >= 1 ? 1 : value >= 1e-3 ? 1e3 : value >= 1e-6 ? 1e6 : 1e9
}

function with_unit(value, kind,    scale) {
    scale = scale_of(value, kind)
    return digits(value * scale) " " (kind == "bytes" ? "MiB" : scale == 1 ? "s" : scale == 1e3 ? "ms" : scale == 1e6 ? "µs" : "ns")
}

# The median in a fitting unit, then the least and the greatest sample.
function figure(key, kind,    middle, scale, n) {
    middle = median(key)
    if (kind == "lines")
        return middle " lines"
    if (kind == "count")
        return middle
    scale = scale_of(middle, kind)
    n = count[key]
    return with_unit(middle, kind) \
        (sorted[1] < sorted[n] ? " (" digits(sorted[1] * scale) "–" digits(sorted[n] * scale) ")" : "")
}

function processor_time(key) {
    return count[key " processor"] ? with_unit(median(key " processor")) : ""
}

function fastest(work, list,    ways, i, best) {
    for (i = split(list, ways, ","); i > 0; i--)
        if (count[work " " ways[i]] && (!best || median(work " " ways[i]) < median(best)))
            best = work " " ways[i]
    return best
}

function verdict(value, kind, target) {
    if (target == "-")
        return ""
    return (kind == "speed" ? value >= target : value <= target) ? "met" : "MISSED"
}

function add_sample(key, value) {
    samples[key, ++count[key]] = value + 0
}

BEGIN { OFS = "\t" }

FILENAME == ARGV[1] {
    add_sample($1 " " $2, $3)
    if (NF > 3)
        add_sample($1 " " $2 " processor", $4)
    next
}

{
    split($0, row, / \| /)
    own = row[2] " " row[3]
    peer = fastest(row[2], row[4])
    kind = row[5]
    target = row[6] == "-" ? "-" : row[6] + 0
    margin = 1e9
    $0 = ""
    $1 = row[1]; $2 = row[7]; $4 = row[4] == "-" ? "" : row[8]
    $3 = count[own] ? figure(own, kind) : ""
    $11 = processor_time(own); $12 = processor_time(peer)
    if (!count[own]) {
        $8 = "not run"
    } else if (row[4] != "-" && !peer) {
        $8 = "peer absent"
    } else if (!peer) {
        $7 = "≤ " target (kind == "bytes" ? " MiB" : "")
        $8 = verdict(median(own) / (kind == "bytes" ? 1048576 : 1), kind, target)
    } else {
        gain = median(peer) / median(own)
        value = kind == "speed" ? gain : 1 / gain
        $5 = figure(peer, kind)
        $6 = digits(value) "× the " (kind == "speed" ? "speed" : kind == "cost" ? "time" : kind == "count" ? "count" : "memory")
        $8 = verdict(value, kind, target)
        $9 = gain
        if (target != "-") {
            $7 = (kind == "speed" ? "≥ " : "≤ ") target
            $10 = kind == "speed" ? target : 1 / target
            margin = gain / $10
        }
    }
    lines[++line_count] = $0
    group_of[line_count] = row[9]
    if (row[9] != "" && (!(row[9] in leader) || margin < least_margin[row[9]])) {
        leader[row[9]] = line_count
        least_margin[row[9]] = margin
    }
}

END {
    for (line = 1; line <= line_count; line++)
        print lines[line], leader[group_of[line]] == line ? "leads" : ""
}
