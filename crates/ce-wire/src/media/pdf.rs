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
    // For each open dictionary, its count and whether it has kids. Binary data opens some by chance.
    let (mut open, mut largest) = (Vec::<(Option<usize>, bool)>::new(), None);
    let mut next = 0;
    for at in memchr::memchr3_iter(b'<', b'>', b'/', objects) {
        match (&objects[at..], open.last_mut()) {
            _ if at < next => continue,
            ([b'<', b'<', ..], _) => open.push((None, false)),
            ([b'>', b'>', ..], _) => {
                largest = largest.max(open.pop().and_then(|(count, kids)| count.filter(|_| kids)));
            }
            (key, Some((_, kids))) if key.starts_with(b"/Kids") => *kids = true,
            (key, Some((count, _))) if key.starts_with(b"/Count") => *count = number(&key[6..]),
            _ => continue,
        }
        next = at + 2;
    }
    largest
}

fn number(bytes: &[u8]) -> Option<usize> {
    let digits = bytes.trim_ascii_start();
    let digits = &digits[..digits.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    str::from_utf8(digits).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use miniz_oxide::deflate::compress_to_vec_zlib;

    use super::pages;

    #[test]
    fn the_page_tree_is_found_plain_or_packed() {
        let tree = b"<< /Type /Outlines /Count 90 >> <</Count 7/A<</B<</C 1>>>>/Kids [3 0 R]>>";
        assert_eq!(pages(tree), Some(7));
        let packed = compress_to_vec_zlib(tree, 6);
        let file = [&b"<</Type /ObjStm>>\r\nstream\r\n"[..], &packed, b"\nendstream"].concat();
        assert_eq!(pages(&file), Some(7));
        assert_eq!(pages(b"%PDF /ObjStm stream"), None);
    }
}
