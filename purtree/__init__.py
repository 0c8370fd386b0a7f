"""Immutable decision trees whose rules people read, audit and deploy."""

from typing import Any

import lazy_loader

from purtree.base import supplied

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


@supplied.displayed.supply
def _in_form(subject: object, form: supplied.Form) -> Any:
    from purtree.formats.forms import in_form

    return in_form(subject, form)
