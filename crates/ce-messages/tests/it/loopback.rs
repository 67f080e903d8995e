//! An HTTP server on a free loopback port, for as long as the tests run.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

/// A request's first line and headers, and its body.
pub(crate) type Received = (String, Vec<u8>);

/// Answers each request by its path, with a status, which headers may follow, and a body. Gives
/// the server's URL and the requests that it gets.
pub(crate) fn serve(
    mut respond: impl FnMut(&str) -> (&'static str, Vec<u8>) + Send + 'static,
) -> (String, Receiver<Received>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (log, received) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let Ok(request) = read(&stream) else { continue };
            let (status, body) = respond(request.0.split(' ').nth(1).unwrap_or_default());
            let _ = log.send(request);
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            // A client that has seen enough hangs up.
            let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
        }
    });
    (url, received)
}

fn read(stream: &TcpStream) -> io::Result<Received> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let length = head
        .lines()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((head, body))
}
