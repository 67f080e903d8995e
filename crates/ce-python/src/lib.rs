//! The native part of `ce_engine`. It only converts: the behaviour is in `ce-messages`.

mod objects;
mod reading;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ce_messages::wire::Language;
use ce_messages::{Error, Request, bindings, json};
use ce_report::Shows;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use objects::{raised, to_json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Work on fewer bytes than this takes less time than winning the GIL back might.
const LONG: usize = 64 << 10;

/// Does `work`, and lets other threads run meanwhile if it `is_long`.
fn run<T: Send>(
    py: Python<'_>,
    is_long: bool,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    if is_long { py.detach(work) } else { work() }.map_err(|error| raised(py, &error))
}

#[pyclass(frozen)]
struct Conversation(Mutex<ce_messages::Conversation>);

impl Conversation {
    /// No holder of the lock needs the GIL, so waiting for it with the GIL cannot deadlock.
    fn lock(&self) -> MutexGuard<'_, ce_messages::Conversation> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Conversation {
    #[new]
    fn new(py: Python<'_>, saved: &[u8], tokenizer: Option<std::path::PathBuf>) -> PyResult<Self> {
        run(py, saved.len() > LONG || tokenizer.is_some(), || {
            let chat = bindings::conversation(Request::from_slice(saved)?, tokenizer)?;
            Ok(Self(Mutex::new(chat)))
        })
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        run(py, true, || self.lock().to_json())
    }

    fn set(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let json = to_json(value)?;
        run(value.py(), json.len() > LONG, || self.lock().set(name, &json))
    }

    fn get(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        run(py, true, || Ok(self.lock().request.get(name)?.to_string()))
    }

    fn target(&self) -> &'static str {
        self.lock().target().name()
    }

    fn __len__(&self) -> usize {
        self.lock().request.messages.len()
    }

    fn user(&self, text: &Bound<'_, PyString>, pinned: bool) {
        let text = text.to_string_lossy();
        self.lock().user(&*text).pinned = pinned;
    }

    fn extend(&self, messages: &Bound<'_, PyAny>) -> PyResult<()> {
        let json = to_json(messages)?;
        run(messages.py(), json.len() > LONG, || self.lock().extend(json))
    }

    fn result(
        &self,
        call_id: &str,
        output: &Bound<'_, PyAny>,
        failed: bool,
        pinned: bool,
    ) -> PyResult<()> {
        let json = to_json(output)?;
        run(output.py(), json.len() > LONG, || {
            bindings::add_result(&mut self.lock(), call_id, json, failed, pinned)
        })
    }

    fn prepare(&self, py: Python<'_>, stream: bool) -> PyResult<Turn> {
        // Any turn may have new text to count, or a vocabulary to load.
        let turn = run(py, true, || {
            if stream { self.lock().prepare_stream() } else { self.lock().prepare() }
        });
        turn.map(|turn| Turn(Arc::new(turn)))
    }
}

#[pyclass(frozen)]
struct Turn(Arc<ce_messages::Turn>);

#[pymethods]
impl Turn {
    fn body<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.body)
    }

    fn target(&self) -> &'static str {
        self.0.target().name()
    }

    fn url_path(&self) -> String {
        self.0.url_path()
    }

    fn headers(&self) -> Vec<(&'static str, &'static str)> {
        self.0.headers().collect()
    }

    fn warning(&self) -> Option<&str> {
        self.0.warning.as_deref()
    }

    fn ticket(&self) -> String {
        json::to_string(&self.0.ticket)
    }

    fn metadata(&self) -> String {
        json::to_string(self.0.metadata())
    }

    /// The arguments, and the paths to their blobs.
    fn arguments(&self, py: Python<'_>) -> PyResult<(String, String)> {
        let arguments = run(py, self.0.body.len() > LONG, || self.0.arguments(Language::Python))?;
        Ok((
            arguments.json.as_str().to_owned(),
            serde_json::Value::from(arguments.blobs).to_string(),
        ))
    }

    /// As JSON, as tables and as a page.
    fn explain(&self, py: Python<'_>) -> PyResult<(String, String, String)> {
        run(py, true, || {
            let explanation = self.0.explain()?;
            Ok((serialized(&explanation), explanation.tables().plain(), explanation.page()))
        })
    }
}

fn serialized(value: &impl serde::Serialize) -> String {
    json::serialize(value).unwrap_or_default()
}

/// `request` is JSON text, or any objects.
#[pyfunction]
fn build(request: &Bound<'_, PyAny>, to: Option<&str>) -> PyResult<Turn> {
    let py = request.py();
    let turn = objects::with_document(request, |json| {
        let is_long = json.len() > LONG;
        let request = run(py, is_long, || Ok(Request::from_slice(json)?))?;
        run(py, is_long || request.budget.is_some(), || bindings::turn(request, to))
    })?;
    Ok(Turn(Arc::new(turn)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::reading::{Event, Reading};
    #[pymodule_export]
    use super::{Conversation, Turn, build};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
