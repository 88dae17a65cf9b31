"""From a sentence's signals and a collection's rules to its score and findings."""

from collections import Counter
from collections.abc import Sequence

from classifiers.promotion.explaining import finding
from classifiers.promotion.findings import CUT, Checked, Finding
from classifiers.promotion.reference.quoting import support
from classifiers.promotion.rewording import Claims
from classifiers.promotion.rules import Rule, built_in_rules
from classifiers.promotion.signals import CellComparison, Comparison, Reading
from classifiers.promotion.weights import Weights

_CERTAIN = 3.0  # Log-odds of a sentence with a team's own phrase and, negated, of one that is let pass.
_REWORDED = 1.0
_ALSO = 0.35  # A further rule is named from this share of the probability.


class Judge:
    def __init__(
        self, weights: Weights, rules: Sequence[Rule], cleared: Sequence[str], *, product: bool
    ) -> None:
        self._weights = weights
        self._claims = Claims(cleared)
        self._built_in = {rule.key: rule for rule in built_in_rules()}
        scopes = ("all", "product" if product else "no-product")
        self._rules = {rule.key: rule for rule in rules if rule.enabled and rule.scope in scopes}
        # A rule that is off still takes its share, so that no other rule flags its sentences in its place.
        self.sought = list((self._built_in | self._rules).values())

    def judge(self, text: str, reading: Reading) -> Checked:
        if not any(map(str.isalnum, text)):
            return Checked(-_CERTAIN)
        log_odds, shares = self._weights.answer(reading)
        if isinstance(reading, CellComparison):
            log_odds, shares = _cell_log_odds(reading, log_odds), {"altered-figure": 1.0}
        is_cleared = text in self._claims
        broken = _broken(reading, shares, self._built_in) if log_odds > CUT else []
        if is_cleared:
            # The labelling may have changed since the claim was cleared.
            broken = [key for key in broken if key == "altered-figure" and _has_absent_figure(reading)]
        certain = [key for key in self._rules if self._has_own_phrase(key, reading)]
        keys = dict.fromkeys([*certain, *broken])
        findings: list[Finding] = [finding(self._rules[key], reading) for key in keys if key in self._rules]
        if certain:
            log_odds = max(log_odds, _CERTAIN)
        if (
            "reworded-claim" in self._rules
            and not is_cleared
            and (reworded := self._claims.reworded_in(text))
        ):
            log_odds = max(log_odds, _REWORDED)
            findings.append(finding(self._rules["reworded-claim"], reading, reworded))
        if findings:
            is_certain = bool(certain) or findings[-1].rewording is not None
            return Checked(log_odds, tuple(findings), cleared=is_cleared, certain=is_certain)
        if is_cleared or broken:
            return Checked(min(log_odds, -_CERTAIN), (), None if broken else support(reading), is_cleared)
        return Checked(log_odds, (), support(reading))

    def _has_own_phrase(self, key: str, reading: Reading) -> bool:
        """Whether it has a phrase that the team added. No weight was fitted for one, so it always counts."""
        usual = self._built_in[key].phrases if key in self._built_in else ()
        return any(match.phrase not in usual for match in reading.phrases[key])


def _cell_log_odds(reading: CellComparison, log_odds: float) -> float:
    """Where the labelling gives a figure for a cell's row and column, that settles it."""
    if not reading.cell.stated:
        return log_odds
    return max(log_odds, _CERTAIN) if reading.unstated() else min(log_odds, -_CERTAIN)


def _broken(reading: Reading, shares: dict[str, float], rules: dict[str, Rule]) -> list[str]:
    """Return the rules that a suspect sentence seems to break, the likeliest first."""
    if not reading.figures:
        shares.pop("altered-figure", None)
    by_reason: Counter[str] = Counter()
    for key, share in shares.items():
        by_reason[rules[key].reason] += share  # type: ignore[assignment]
    ranked = sorted(shares, key=lambda key: (-by_reason[rules[key].reason], -shares[key]))
    first, *others = ranked
    return [first] + [
        key
        for key in others
        if shares[key] >= _ALSO
        or (reading.phrases_of(key) and rules[key].reason != rules[first].reason)
        or (key == "altered-figure" and _has_absent_figure(reading, "%"))
    ]


def _has_absent_figure(reading: Reading, *units: str) -> bool:
    return isinstance(reading, Comparison) and bool(reading.unstated(*units))
