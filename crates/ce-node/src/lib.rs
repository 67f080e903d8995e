//! The native part of `ce-engine`. It only converts: the behaviour is in `ce-messages`, and values
//! cross as JSON.
#![expect(clippy::needless_pass_by_value, reason = "napi gives owned arguments")]

mod packed;
mod reading;

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use ce_messages::wire::Language;
use ce_messages::{Error, Request, bindings, json};
use ce_report::Shows;
use napi::bindgen_prelude::{BufferSlice, Env, Result};
use napi_derive::napi;
use serde_json::json;

use packed::unpacked;
pub use reading::Reading;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Its message is JSON, of which `index.cjs` makes an error of the right class.
fn thrown(error: impl Into<Error>) -> napi::Error {
    let error = error.into();
    let (tokens, limit) = error.figures();
    let said = json!({"kind": error.kind(), "message": error.to_string(), "tokens": tokens, "limit": limit});
    napi::Error::from_reason(said.to_string())
}

type Shared = Rc<RefCell<ce_messages::Conversation>>;

#[napi]
pub struct Conversation {
    inner: Shared,
}

#[napi]
impl Conversation {
    #[napi(constructor, catch_unwind)]
    pub fn new(saved: &[u8], tokenizer: Option<String>) -> Result<Self> {
        let request = Request::from_json(unpacked(saved)?).map_err(thrown)?;
        let chat = bindings::conversation(request, tokenizer).map_err(thrown)?;
        Ok(Self { inner: Rc::new(RefCell::new(chat)) })
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> Result<String> {
        self.inner.borrow().to_json().map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn set(&self, name: String, json: &[u8]) -> Result<()> {
        self.inner.borrow_mut().set(&name, &unpacked(json)?).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn get(&self, name: String) -> Result<String> {
        Ok(self.inner.borrow().request.get(&name).map_err(thrown)?.to_string())
    }

    #[napi(catch_unwind)]
    pub fn target(&self) -> &'static str {
        self.inner.borrow().target().name()
    }

    #[napi(catch_unwind)]
    pub fn user(&self, text: String, pinned: bool) {
        self.inner.borrow_mut().user(text).pinned = pinned;
    }

    #[napi(catch_unwind)]
    pub fn extend(&self, json: &[u8]) -> Result<()> {
        self.inner.borrow_mut().extend(unpacked(json)?).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn result(&self, call_id: String, json: &[u8], failed: bool, pinned: bool) -> Result<()> {
        let chat = &mut self.inner.borrow_mut();
        bindings::add_result(chat, &call_id, unpacked(json)?, failed, pinned).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn prepare(&self, stream: bool) -> Result<Turn> {
        let mut chat = self.inner.borrow_mut();
        let turn = if stream { chat.prepare_stream() } else { chat.prepare() }.map_err(thrown)?;
        Ok(Turn::new(turn, Some(Rc::clone(&self.inner))))
    }
}

#[napi]
pub struct Turn {
    inner: Rc<ce_messages::Turn>,
    conversation: Option<Shared>,
    /// Only until JavaScript has its copy, since a turn lasts until it is collected.
    body: Vec<u8>,
}

impl Turn {
    fn new(mut turn: ce_messages::Turn, conversation: Option<Shared>) -> Self {
        Self { body: take(&mut turn.body), inner: Rc::new(turn), conversation }
    }
}

#[napi]
impl Turn {
    #[napi(catch_unwind)]
    pub fn take_body<'env>(&mut self, env: &'env Env) -> Result<BufferSlice<'env>> {
        BufferSlice::copy_from(env, take(&mut self.body))
    }

    #[napi(catch_unwind)]
    pub fn warning(&self) -> Option<String> {
        self.inner.warning.clone()
    }

    /// Its target, path and headers.
    #[napi(catch_unwind)]
    pub fn address(&self) -> String {
        let headers: Vec<_> = self.inner.headers().collect();
        json!([self.inner.target().name(), self.inner.url_path(), headers]).to_string()
    }

    #[napi(catch_unwind)]
    pub fn ticket(&self) -> String {
        json::to_string(&self.inner.ticket)
    }

    #[napi(catch_unwind)]
    pub fn metadata(&self) -> String {
        json::to_string(self.inner.metadata())
    }

    /// The arguments, and the paths to their blobs.
    #[napi(catch_unwind)]
    pub fn arguments(&self, body: &[u8]) -> Result<String> {
        let (target, model) = (self.inner.target(), self.inner.model());
        let arguments = target.arguments(body, &model, Language::JavaScript).map_err(thrown)?;
        Ok(format!("[{},{}]", arguments.json.as_str(), json!(arguments.blobs)))
    }

    #[napi(catch_unwind)]
    pub fn explain(&self) -> Result<String> {
        let explanation = self.inner.explain().map_err(thrown)?;
        let mut all = json!(explanation);
        (all["text"], all["html"]) =
            (explanation.tables().plain().into(), explanation.page().into());
        Ok(all.to_string())
    }
}

#[napi(catch_unwind)]
pub fn build(request: &[u8], to: Option<String>) -> Result<Turn> {
    let request = Request::from_json(unpacked(request)?).map_err(thrown)?;
    let turn = bindings::turn(request, to.as_deref()).map_err(thrown)?;
    Ok(Turn::new(turn, None))
}
