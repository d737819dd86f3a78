"""One spelling for each name, among as many items or nodes as a file may hold."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from assay.data.labels import as_text, label_key
from assay.data.text import MISSING, TEXT, mask, matches
from assay.errors import some

MOST_MERGES_SHOWN = 3


def stacked(columns: Sequence[pd.Series]) -> pd.Series:
    """The cells of several columns as one column of categories."""
    first = columns[0].array
    if all(c.dtype == "category" and c.cat.categories.equals(first.categories) for c in columns):
        codes = np.concatenate([cells.array.codes for cells in columns])
        return pd.Series(pd.Categorical.from_codes(codes, dtype=first.dtype, validate=False))
    return pd.Series(pd.api.types.union_categoricals([as_text(cells) for cells in columns]))


def unified(text: pd.Series, known: Collection[str] = ()) -> tuple[pd.Series, list[list[str]]]:
    """Categories with each label in its `known` spelling, or else in its commonest.

    Also gives the spellings of each label that had several, the chosen one first.
    """
    labels, settled = text.cat.categories, set(known)
    pool = labels.append(pd.Index(list(known), dtype=object)).unique() if settled else labels
    if not len(alike := _alike(pa.array(pool, TEXT))):
        return text, []
    codes = text.cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0], minlength=len(pool))
    used = [at for at in alike if counts[at] or pool[at] in settled]
    groups = defaultdict[str, list[int]](list)
    for at in sorted(used, key=lambda at: (pool[at] not in settled, -counts[at])):
        group = groups[label_key(pool[at])]
        if not group or pool[at] not in settled:
            group.append(at)
    places, merged = np.append(np.arange(len(pool)), -1), [g for g in groups.values() if len(g) > 1]
    for group in merged:
        places[group] = group[0]
    values = pd.Categorical.from_codes(places[codes], pool).remove_unused_categories()
    return pd.Series(values, text.index, name=text.name), [pool[g].tolist() for g in merged]


def describe_merges(groups: Sequence[Sequence[str]]) -> str:
    merged = [f"{some(group[1:], 3)} as {group[0]!r}" for group in groups[:MOST_MERGES_SHOWN]]
    more = f", and {len(groups) - len(merged):,} more" if len(groups) > len(merged) else ""
    return f"labels that differ only by case or spacing were merged: read {'; '.join(merged)}{more}"


def without_gap_words(text: pd.Series) -> pd.Series:
    """Categories in which `NA` and its kin are gaps, if all the others are numbers."""
    labels, codes = pa.array(text.cat.categories, TEXT), text.cat.codes.to_numpy()
    if not (gaps := mask(pc.is_in(labels, pa.array(MISSING, TEXT)))).any():
        return text
    others = (np.bincount(codes[codes >= 0], minlength=len(labels)) > 0) & ~gaps
    numbered = others.any() and matches(labels, r"^-?\d+(\.0)?$")[others].all()
    return text.cat.remove_categories(text.cat.categories[gaps]) if numbered else text


def _alike(labels: pa.Array) -> list[int]:
    """The few labels that may share a `label_key`, found without a loop over all of them."""
    rough = pc.utf8_lower(labels)
    if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        rough = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(labels, "NFKD")), "ß", "ss")
    codes = pc.replace_substring_regex(rough, r"\s|\.0$", "").dictionary_encode().indices.to_numpy()
    return list(np.flatnonzero(np.bincount(codes)[codes] > 1))
