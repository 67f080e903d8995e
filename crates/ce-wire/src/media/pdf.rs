//! How many pages a PDF has.

use memchr::memmem;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

/// How many times its own size a file may unpack to, in all.
const GROWTH: usize = 16;

/// The count at the root of the page tree, which may be in a compressed stream of objects.
pub(super) fn pages(file: &[u8]) -> Option<usize> {
    let mut room = file.len().saturating_mul(GROWTH);
    let mut most = largest_count(file);
    let mut rest = file;
    while let Some(stream) = after(rest, b"/ObjStm").and_then(|it| after(it, b"stream")) {
        let end = memmem::find(stream, b"endstream").unwrap_or(stream.len());
        let objects = decompress_to_vec_zlib_with_limit(stream[..end].trim_ascii_start(), room);
        let objects = objects.unwrap_or_else(|error| error.output);
        room = room.saturating_sub(objects.len());
        most = most.max(largest_count(&objects));
        rest = &stream[end..];
    }
    most
}

fn after<'a>(bytes: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    memmem::find(bytes, word).map(|at| &bytes[at + word.len()..])
}

/// Outlines have counts too, but only a node of the page tree has `/Kids` beside its own.
fn largest_count(objects: &[u8]) -> Option<usize> {
    let mut start = 0;
    let dictionaries = memmem::find_iter(objects, b">>")
        .map(|end| &objects[std::mem::replace(&mut start, end)..end]);
    let count = |dictionary: &[u8]| {
        let digits = after(dictionary, b"/Count")?.trim_ascii_start();
        let digits = &digits[..digits.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        after(dictionary, b"/Kids").and(str::from_utf8(digits).ok()?.parse().ok())
    };
    dictionaries.filter_map(count).max()
}

#[cfg(test)]
mod tests {
    use miniz_oxide::deflate::compress_to_vec_zlib;

    use super::pages;

    #[test]
    fn the_page_tree_is_found_plain_or_packed() {
        let tree = b"<< /Type /Outlines /Count 90 >> <</Kids [3 0 R] /Count 7 /Type /Pages>>";
        assert_eq!(pages(tree), Some(7));
        let packed = compress_to_vec_zlib(tree, 6);
        let file = [&b"<</Type /ObjStm>>\r\nstream\r\n"[..], &packed, b"\nendstream"].concat();
        assert_eq!(pages(&file), Some(7));
        assert_eq!(pages(b"%PDF /ObjStm stream"), None);
    }
}
