//! What `memsys.configure` has said.

use std::sync::LazyLock;

use memsys::internal::Choices;
use memsys::internal::share::{self, Delay};
use memsys::{Options, Size};
use parking_lot::Mutex;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

use crate::error::{Error, exception, waiting};
use crate::heap::{self};

static CHOSEN: LazyLock<Mutex<(Choices, share::Choices)>> = LazyLock::new(Mutex::default);

/// The options of the next heap.
pub(crate) fn options() -> Options {
    let (choices, sharing) = *CHOSEN.lock();
    Options::from(choices).sharing(sharing)
}

/// Sets up the heap. What is left out keeps its earlier value, or comes from the environment.
///
/// A size is a number of bytes or text such as "512M", "1.5 gb" or "25%". `stats` can change at
/// any time. The rest must be set before the current context's heap is first used.
///
/// `release_after` is a number of seconds or text such as "500ms" or "never".
///
/// `initial`, `limit` and `fixed` are other names for the three sizes.
#[pyfunction]
#[pyo3(signature = (
    *, initial_size=None, max_size=None, fixed_size=None, stats=None, checked=None,
    growth_timeout=None, release_after=None, headroom=None, initial=None, limit=None, fixed=None
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn configure(
    py: Python<'_>,
    initial_size: Option<Bound<'_, PyAny>>,
    max_size: Option<Bound<'_, PyAny>>,
    fixed_size: Option<Bound<'_, PyAny>>,
    stats: Option<bool>,
    checked: Option<bool>,
    growth_timeout: Option<f64>,
    release_after: Option<Bound<'_, PyAny>>,
    headroom: Option<Bound<'_, PyAny>>,
    initial: Option<Bound<'_, PyAny>>,
    limit: Option<Bound<'_, PyAny>>,
    fixed: Option<Bound<'_, PyAny>>,
) -> PyResult<()> {
    let given = Choices {
        initial_size: either(("initial_size", initial_size), ("initial", initial))?,
        max_size: either(("max_size", max_size), ("limit", limit))?,
        fixed_size: either(("fixed_size", fixed_size), ("fixed", fixed))?,
        stats,
        checked,
        growth_timeout,
    };
    let (old, old_sharing) = *CHOSEN.lock();
    let new = given.validate().map_err(exception)?.or(old);
    let sharing = share::Choices {
        release_after: delay("release_after", release_after)?.or(old_sharing.release_after),
        headroom: size("headroom", headroom)?.or(old_sharing.headroom),
    };
    let is_changed = (Choices { stats: old.stats, ..new }, sharing) != (old, old_sharing);
    if is_changed && heap::existing().is_some() {
        return Err(Error::new_err(
            "this context's heap exists already, and only `stats` can change now; call \
             memsys.configure() before the first kernel is compiled",
        ));
    }
    *CHOSEN.lock() = (new, sharing);
    let Some(on) = stats else { return Ok(()) };
    heap::all().iter().try_for_each(|heap| waiting(py, || heap.switch_stats(on)))
}

type Keyword<'py> = (&'static str, Option<Bound<'py, PyAny>>);

/// A size that has two names.
fn either(first: Keyword<'_>, second: Keyword<'_>) -> PyResult<Option<Size>> {
    match (first, second) {
        ((first, Some(_)), (second, Some(_))) => Err(PyTypeError::new_err(format!(
            "`{first}` and `{second}` are one setting; give only one"
        ))),
        ((name, value), (_, None)) | ((_, None), (name, value)) => size(name, value),
    }
}

pub(crate) fn size(name: &str, value: Option<Bound<'_, PyAny>>) -> PyResult<Option<Size>> {
    let text = text(name, value, "a number of bytes or text such as \"512M\"")?;
    text.map(|text| Size::parse(name, &text)).transpose().map_err(exception)
}

pub(crate) fn delay(name: &str, value: Option<Bound<'_, PyAny>>) -> PyResult<Option<Delay>> {
    let text = text(name, value, "a number of seconds or text such as \"500ms\" or \"never\"")?;
    text.map(|text| Delay::parse(name, &text)).transpose().map_err(exception)
}

/// A setting that is a number or text, as text.
fn text(name: &str, value: Option<Bound<'_, PyAny>>, expected: &str) -> PyResult<Option<String>> {
    let Some(value) = value else { return Ok(None) };
    let is_number = !value.is_instance_of::<PyBool>() && value.extract::<f64>().is_ok();
    if !is_number && !value.is_instance_of::<PyString>() {
        let kind = value.get_type().name()?;
        return Err(PyTypeError::new_err(format!("{name} must be {expected}, not {kind}")));
    }
    Ok(Some(value.str()?.to_cow()?.into_owned()))
}

/// Whether the switch in the environment variable `name` is on. If it is not set, `default`.
#[pyfunction]
#[pyo3(signature = (name, default=false))]
pub(crate) fn flag(name: &str, default: bool) -> PyResult<bool> {
    Ok(memsys::internal::settings::switch(name).map_err(exception)?.unwrap_or(default))
}
