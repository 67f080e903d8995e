//! The bytes of a `SKILL.md`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(skill) = ce_messages::skills::parse(bytes) {
        assert!(!skill.name.is_empty() && !skill.description.is_empty());
        assert!(!skill.content.contains('\r'));
    }
});
