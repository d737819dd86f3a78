"""A result as a notebook shows it, in the notebook's own style."""

from markupsafe import Markup

from assay.report.answer import Answer, metrics_table
from assay.report.searching import leaderboard_table
from assay.report.words import number
from assay.results import Result

LEADERS = 8


def fragment(result: Result) -> str:
    answer = Answer.of(result)
    opening = result.name, answer.verdict, " ".join(answer.sentences)
    parts = [Markup("<p><b>{}: {}</b> {}</p>").format(*opening)]
    parts += [Markup("<p><b>Be careful:</b> {}</p>").format(text) for text in answer.warnings]
    frames = (
        metrics_table(result).frame.head(len(result.headline)),
        leaderboard_table(result).frame.head(LEADERS),
    )
    tables = [f.to_html(index=False, na_rep="", float_format=number, border=0) for f in frames]
    # MathJax would read what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join([*parts, *tables])}</div>'
