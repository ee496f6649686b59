"""The methods of the Build page, one a file. The first that applies to a cohort is its default."""

from typing import Any

from explorer.widgets.build.route import Route
from explorer.widgets.build.routes.cause_specific import CauseSpecificRoute
from explorer.widgets.build.routes.cox import CoxRoute
from explorer.widgets.build.routes.editing import EditingRoute
from explorer.widgets.build.routes.grades import GradesRoute
from explorer.widgets.build.routes.literature import LiteratureRoute
from explorer.widgets.build.routes.logistic import LogisticRoute
from explorer.widgets.build.routes.published import PublishedRoute
from explorer.widgets.build.routes.recalibration import RecalibrationRoute

_IN_ORDER: list[Route[Any]] = [
    LogisticRoute(),
    CauseSpecificRoute(),
    CoxRoute(),
    GradesRoute(),
    LiteratureRoute(),
    PublishedRoute(),
    RecalibrationRoute(),
    EditingRoute(),
]
ROUTES = {route.id: route for route in _IN_ORDER}
