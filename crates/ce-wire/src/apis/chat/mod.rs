//! Chat Completions, in the dialects of OpenAI and the servers that copy it, DeepSeek and Mistral.

mod calls;
mod endpoint;
mod import;
mod profile;
mod read;
mod reasoning;
mod settings;
mod write;

pub(super) use profile::{DEEPSEEK, MISTRAL, OPENAI};
