"""Between records and plain JSON values, by cattrs. No value is coerced, and no key passed over."""

import math
import sys
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from purtree.base.checks import short
from purtree.base.errors import ModelError, PurtreeError
from purtree.base.values import Value
from purtree.core.data.schema import Feature
from purtree.core.tree.record import Step

T = TypeVar("T")

if TYPE_CHECKING:
    import cattrs


def _exactly(*kinds: type) -> Callable[[Any, Any], Any]:
    def checked(value: Any, _kind: object) -> Any:
        if type(value) not in kinds or (type(value) is float and not math.isfinite(value)):
            raise ModelError(f"{short(value)} cannot stand")
        return value

    return checked


def _number(value: Any, _kind: object) -> float:
    if type(value) not in (int, float) or not abs(value) <= sys.float_info.max:
        raise ModelError(f"{short(value)} is not a finite number")
    return float(value)


_value = _exactly(str, int, float, bool)


def _setting(value: Any) -> object:
    if isinstance(value, list):
        return tuple(map(_setting, value))
    return value if value is None else _value(value, None)


def _step(record: Any, _kind: object) -> Step:
    settings = ((key, _setting(value)) for key, value in record["settings"].items())
    return Step(_exactly(str)(record["name"], str), tuple(settings))


@cache
def json_converter() -> "cattrs.Converter":
    import cattrs

    made = cattrs.Converter(forbid_extra_keys=True, omit_if_default=True)

    for kind in (str, int, bool):
        made.register_structure_hook(kind, _exactly(kind))
    made.register_structure_hook(float, _number)
    made.register_structure_hook(Value, _value)
    made.register_structure_hook(Value | None, lambda v, kind: v if v is None else _value(v, kind))
    made.register_structure_hook(Step, _step)
    made.register_unstructure_hook(Step, lambda s: {"name": s.name, "settings": dict(s.settings)})
    always = cattrs.override(omit_if_default=False)
    with_kind = cattrs.gen.make_dict_unstructure_fn(Feature, made, True, kind=always)
    made.register_unstructure_hook(Feature, with_kind)
    return made


def structured(document: object, kind: type[T]) -> T:
    import cattrs

    def worded(fault: BaseException, wanted: type | None) -> str:
        if isinstance(fault, PurtreeError):
            return str(fault)
        if isinstance(fault, cattrs.ForbiddenExtraKeysError):
            return f"{short(min(fault.extra_fields))} is not a known key"
        return cattrs.v.format_exception(fault, wanted)

    try:
        return json_converter().structure(document, kind)
    except cattrs.BaseValidationError as cause:
        fault = cattrs.transform_error(cause, format_exception=worded)[0]
        raise ModelError(f"{fault.replace(' @ $.', ' at ').removesuffix(' @ $')}.") from cause
