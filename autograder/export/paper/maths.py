"""Draw a formula of a text cell as SVG. Jupyter uses MathJax, which a page that loads nothing cannot."""

import threading

from markupsafe import Markup

# The size at which a formula is laid out. Whole numbers are then precise enough for its outline.
UNITS_PER_EM = 200
MARGIN = 10
# All of matplotlib's formulas go through one parser, and the desk makes pages in several threads.
_PARSER_LOCK = threading.Lock()


def formula(tex: str, *, is_displayed: bool, is_upright: bool) -> Markup:
    """A formula in the size and colour of the text around it, or its TeX if matplotlib cannot read that.

    One that `is_displayed` has a line of its own. One that `is_upright` has no italics.
    """
    # Slow to import, and most pages have no formula.
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    source = " ".join(tex.split())
    if is_displayed:
        source = source.replace(r"\frac", r"\dfrac")
    if is_upright:
        source = rf"\mathrm{{{source}}}"
    font = FontProperties(math_fontfamily="dejavusans")
    try:
        with _PARSER_LOCK:
            outline = TextPath((0, 0), f"${source}$", size=UNITS_PER_EM, prop=font)
    except ValueError:
        return Markup("<code>{}</code>").format(tex)

    letters = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
    steps = []
    for points, kind in outline.iter_segments(simplify=False):
        coordinates = " ".join(f"{each:.0f}" for each in points)
        steps.append(letters[kind] + coordinates if kind in letters else "Z")
    left, bottom, width, height = outline.get_extents().padded(MARGIN).bounds
    # SVG counts downwards from the top, and matplotlib upwards from the baseline.
    return Markup(
        '<svg class="formula{}" role="img" aria-label="{}" viewBox="{:.0f} {:.0f} {:.0f} {:.0f}" '
        'style="width:{:.2f}em;vertical-align:{:.2f}em"><path transform="scale(1 -1)" d="{}"/></svg>'
    ).format(
        " displayed" if is_displayed else "",
        tex,
        *(left, -bottom - height, width, height),
        *(width / UNITS_PER_EM, bottom / UNITS_PER_EM),
        "".join(steps),
    )
