"""What the report and the terminal say of rules."""

import pandas as pd

from assay.config.rules import RuleSettings
from assay.exhibits import Bars, Exhibit, Figure, Note, Points, Table
from assay.problems.rules.thresholds import Thresholds

MOST_POINTS, MOST_BARS = 3000, 15


def exhibits(rules: pd.DataFrame, negative: pd.DataFrame, itemsets: pd.DataFrame) -> list[Exhibit]:
    shown: list[Exhibit] = [
        Table(
            "Rules",
            rules,
            "Of the baskets with the antecedent, `confidence` is the share that have the "
            "consequent, and `lift` is how many times more that is than in all baskets. Rules that "
            "recur in both halves of the baskets and are not redundant come first.",
            file="rules.csv",
        )
    ]
    if len(rules):
        drawn = rules.sample(min(len(rules), MOST_POINTS), random_state=0).sort_values("lift")
        x, y, lift = (drawn[name].to_numpy() for name in ("support", "confidence", "lift"))
        sample = f" A sample of {len(drawn):,} is drawn." if len(drawn) < len(rules) else ""
        caption = f"Each point is a rule.{sample}"
        layers = [Points(x, y, "lift", lift)]
        shown.append(Figure("Support against confidence", "support", "confidence", layers, caption))
    if len(common := itemsets[itemsets["length"] == 1].head(MOST_BARS)):
        bars = Bars(common["items"].tolist(), common["support"].to_numpy())
        shown.append(Figure("The commonest items", "share of baskets", "", [bars]))
    caption = "Baskets with the antecedent lack these items more often than others do."
    shown.append(Table("Negative rules", negative, caption, file="negative_rules.csv"))
    caption = "A maximal itemset is part of no longer frequent one."
    shown.append(Table("Frequent itemsets", itemsets, caption, file="itemsets.csv"))
    return shown


def findings(rules: pd.DataFrame, used: Thresholds, settings: RuleSettings) -> list[Note]:
    values = {"min_support": used.support, "min_confidence": used.confidence}
    values |= {"max_items": used.longest} if used.longest else {}
    chosen = [f"{key}={value:g}" for key, value in values.items() if getattr(settings, key) is None]
    notes = [Note(f"Chosen for this data: {', '.join(chosen)}.")] if chosen else []
    if rules.empty:
        text = (
            f"No rule has a support of {used.support:g} and a confidence of {used.confidence:g}. "
            "Lower min_support or min_confidence."
        )
        return [*notes, Note(text, warning=True, finding=True)]
    # The very first often owes its place to a chance item, which also makes it rarer.
    best = rules.head(10).nlargest(1, "leverage").iloc[0]
    text = (
        f"A leading rule is {best.antecedent} → {best.consequent}: confidence "
        f"{best.confidence:.0%}, lift {best.lift:.3g}, in {best['count']:,} baskets."
    )
    notes.append(Note(text, finding=True))
    if doubtful := int((~rules["recurs"]).sum()):
        text = (
            f"{doubtful:,} of the {len(rules):,} rules do not recur in both halves of the baskets: "
            "they are near a threshold, or may be chance."
        )
        notes.append(Note(text, warning=doubtful > len(rules) / 2))
    return notes
