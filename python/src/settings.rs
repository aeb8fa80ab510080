//! What `memsys.configure` has said.

use std::sync::Mutex;
use std::time::Duration;

use memsys::{Options, Size};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

use crate::error::{Error, exception, waiting};
use crate::heap::{self, lock};

static CHOSEN: Mutex<Chosen> = Mutex::new(Chosen {
    initial: None,
    limit: None,
    fixed: None,
    stats: None,
    checked: None,
    growth_timeout: None,
});

#[derive(Clone, Copy, PartialEq)]
struct Chosen {
    initial: Option<Size>,
    limit: Option<Size>,
    fixed: Option<Size>,
    stats: Option<bool>,
    checked: Option<bool>,
    growth_timeout: Option<Duration>,
}

/// The options of the next heap.
pub(crate) fn options() -> Options {
    fn set<T>(options: Options, value: Option<T>, setter: fn(Options, T) -> Options) -> Options {
        value.into_iter().fold(options, setter)
    }
    let chosen = *lock(&CHOSEN);
    let options = set(Options::new(), chosen.initial, Options::initial);
    let options = set(options, chosen.limit, Options::limit);
    let options = set(options, chosen.fixed, Options::fixed);
    let options = set(options, chosen.stats, Options::stats);
    let options = set(options, chosen.checked, Options::checked);
    set(options, chosen.growth_timeout, Options::growth_timeout)
}

/// Sets up the heap. What is left out keeps its earlier value, or comes from the environment.
///
/// A size is a number of bytes or text such as "512M", "1.5 gb" or "25%". `stats` can change at
/// any time. The rest must be set before the current context's heap is first used.
#[pyfunction]
#[pyo3(signature = (
    *, initial=None, limit=None, fixed=None, stats=None, checked=None, growth_timeout=None
))]
pub(crate) fn configure(
    py: Python<'_>,
    initial: Option<Bound<'_, PyAny>>,
    limit: Option<Bound<'_, PyAny>>,
    fixed: Option<Bound<'_, PyAny>>,
    stats: Option<bool>,
    checked: Option<bool>,
    growth_timeout: Option<f64>,
) -> PyResult<()> {
    let (initial, limit) = (size("initial", initial)?, size("limit", limit)?);
    let (fixed, grows) = (size("fixed", fixed)?, initial.is_some() || limit.is_some());
    if fixed.is_some() && grows {
        return Err(PyValueError::new_err("`fixed` cannot go with `initial` or `limit`"));
    }
    let (growth_timeout, old) = (growth_timeout.map(seconds).transpose()?, *lock(&CHOSEN));
    let new = Chosen {
        initial: initial.or(old.initial).filter(|_| fixed.is_none()),
        limit: limit.or(old.limit).filter(|_| fixed.is_none()),
        fixed: fixed.or(old.fixed).filter(|_| !grows),
        stats: old.stats,
        checked: checked.or(old.checked),
        growth_timeout: growth_timeout.or(old.growth_timeout),
    };
    if new != old && heap::existing().is_some() {
        return Err(Error::new_err(
            "this context's heap exists already, and only `stats` can change now; call \
             memsys.configure() before the first kernel is compiled",
        ));
    }
    *lock(&CHOSEN) = Chosen { stats: stats.or(old.stats), ..new };
    let Some(on) = stats else { return Ok(()) };
    heap::all().iter().try_for_each(|heap| waiting(py, || heap.switch_stats(on)))
}

pub(crate) fn size(name: &str, value: Option<Bound<'_, PyAny>>) -> PyResult<Option<Size>> {
    let Some(value) = value else { return Ok(None) };
    let is_number = !value.is_instance_of::<PyBool>() && value.extract::<f64>().is_ok();
    if !is_number && !value.is_instance_of::<PyString>() {
        let kind = value.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "{name} must be a number of bytes or text such as \"512M\", not {kind}"
        )));
    }
    Size::parse(name, &value.str()?.to_cow()?).map(Some).map_err(exception)
}

fn seconds(seconds: f64) -> PyResult<Duration> {
    if seconds > 0.0 && seconds <= 3600.0 {
        return Ok(Duration::from_secs_f64(seconds));
    }
    Err(PyValueError::new_err(format!(
        "growth_timeout is {seconds}, and must be more than 0 and at most 3600 seconds"
    )))
}

/// Whether the switch in the environment variable `name` is on.
#[pyfunction]
pub(crate) fn flag(name: &str) -> PyResult<bool> {
    Ok(memsys_settings::flag(name).map_err(exception)?.unwrap_or(false))
}
