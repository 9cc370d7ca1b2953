"""An error curve as lines of text."""

from tui_attend.evaluation.results import Row


def error_curve(row: Row, width: int = 60, height: int = 8) -> list[str]:
    """FAR (`x`) and FRR (`o`) against the threshold, with the working threshold as `|`. Empty without strangers."""
    if not row.curve:
        return []
    columns = max(width - 6, 12)
    low, high = min(row.curve[0].threshold, row.threshold), max(row.curve[-1].threshold, row.threshold)
    step = (high - low) / (columns - 1) or 1
    grid = [[" "] * columns for _ in range(height)]
    for line in grid:
        line[round((row.threshold - low) / step)] = "|"
    for column in range(columns):
        point = next((point for point in row.curve if point.threshold >= low + column * step), row.curve[-1])
        far, frr = (round((1 - rate) * (height - 1)) for rate in (point.far, point.frr))
        grid[far][column] = "x"
        grid[frr][column] = "*" if far == frr else "o"
    scale = {0: "100%", height - 1: "0%"}
    ends = f"{low:.2f}", f"{high:.2f}"
    key = f"x FAR  o FRR  | threshold {row.threshold:.2f}".center(columns - sum(map(len, ends)))
    return [
        *(f"{scale.get(number, ''):>4}  {''.join(line)}".rstrip() for number, line in enumerate(grid)),
        f"{'':6}{key.join(ends)}",
    ]
