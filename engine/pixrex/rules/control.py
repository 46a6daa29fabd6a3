"""Blind search beside evolution, to show what breeding adds."""

from pixrex.evolution.loop import Evolution
from pixrex.rules.budget import Budget
from pixrex.rules.card import Card
from pixrex.rules.draft import Draft
from pixrex.rules.search import RuleProblem
from pixrex.settings.rules import RuleSettings


class BlindControl:
    """Fills a card of its own from as many rules, each drawn at random.

    It follows from the run's first settings alone, and takes no part in mid-run changes. So it
    needs no checkpoint: after a resume it goes the same way again, and catches up.
    """

    def __init__(self, start: Draft, budget: Budget, settings: RuleSettings) -> None:
        blind = settings.changed(method="blind", control=False, mutation_rate=1, schedule=())
        self._problem = RuleProblem(start, budget, blind)
        self._search = Evolution(self._problem, blind)

    def card_after(self, generations: int) -> Card:
        self._catch_up(generations)
        return self._problem.card_so_far

    def result_after(self, generations: int) -> Draft:
        self._catch_up(generations)
        return self._problem.result(self._search.population)

    def _catch_up(self, generations: int) -> None:
        while self._search.upcoming < generations:
            self._search.advance()
