# awk -f summary.awk SAMPLES ROWS: gives each row its figures, as tab-separated fields:
#   name, title, prmi's figure, the peer's title, the peer's figure, the ratio, the target, the verdict,
#   and for the plot: how many times better than the peer prmi is, and is meant to be.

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

# The median in a fitting unit, then the least and the greatest sample.
function figure(key, kind,    middle, scale, unit, n) {
    middle = median(key)
    if (kind == "lines")
        return middle " lines"
    if (kind == "count")
        return middle
    scale = kind == "bytes" ? 1 / 1048576 : middle >= 1 ? 1 : middle >= 1e-3 ? 1e3 : middle >= 1e-6 ? 1e6 : 1e9
    unit = kind == "bytes" ? "MiB" : scale == 1 ? "s" : scale == 1e3 ? "ms" : scale == 1e6 ? "µs" : "ns"
    n = count[key]
    return digits(middle * scale) " " unit \
        (sorted[1] < sorted[n] ? " (" digits(sorted[1] * scale) "–" digits(sorted[n] * scale) ")" : "")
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

BEGIN { OFS = "\t" }

FILENAME == ARGV[1] {
    samples[$1 " " $2, ++count[$1 " " $2]] = $3 + 0
    next
}

{
    split($0, row, / \| /)
    own = row[2] " " row[3]
    peer = fastest(row[2], row[4])
    kind = row[5]
    target = row[6] == "-" ? "-" : row[6] + 0
    if (!count[own]) {
        print row[1], row[7], "", row[8], "", "", "", "not run"
    } else if (row[4] != "-" && !peer) {
        print row[1], row[7], figure(own, kind), row[8], "", "", "", "peer not run"
    } else if (!peer) {
        value = median(own) / (kind == "bytes" ? 1048576 : 1)
        print row[1], row[7], figure(own, kind), "", "", "", "≤ " target (kind == "bytes" ? " MiB" : ""),
            verdict(value, kind, target)
    } else {
        gain = median(peer) / median(own)
        value = kind == "speed" ? gain : 1 / gain
        print row[1], row[7], figure(own, kind), row[8], figure(peer, kind),
            digits(value) "× the " (kind == "speed" ? "speed" : kind == "cost" ? "time" : kind == "count" ? "count" : "memory"),
            target == "-" ? "" : (kind == "speed" ? "≥ " : "≤ ") target, verdict(value, kind, target),
            gain, target == "-" ? "" : kind == "speed" ? target : 1 / target
    }
}
