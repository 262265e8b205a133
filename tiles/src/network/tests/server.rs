//! A tile server on 127.0.0.1 that answers as a test tells it to.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

#[derive(Clone)]
pub struct Request {
    /// How many came before it.
    pub index: usize,
    pub path: String,
    pub head: String,
    pub time: Instant,
}

pub struct TestServer {
    socket: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
}

impl TestServer {
    /// Each tile is a PNG that holds its own path.
    pub fn sound() -> Self {
        Self::answering(|request| ok(&png(&request.path)))
    }

    pub fn answering(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::serving(move |request, stream| drop(stream.write_all(&answer(request))))
    }

    pub fn serving(serve: impl Fn(&Request, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = listener.local_addr().unwrap();
        let server = Self {
            socket,
            requests: Arc::default(),
            is_stopped: Arc::default(),
        };
        let (requests, is_stopped) = (server.requests.clone(), server.is_stopped.clone());
        let serve = Arc::new(serve);
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for mut stream in streams.take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                let (serve, requests) = (serve.clone(), requests.clone());
                thread::spawn(move || serve(&receive(&stream, &requests), &mut stream));
            }
        });
        server
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.socket)
    }

    pub fn address(&self) -> String {
        self.origin() + "/{z}/{x}/{y}.png"
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.socket);
    }
}

fn receive(stream: &TcpStream, requests: &Mutex<Vec<Request>>) -> Request {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = lines
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    let path = head.split(' ').nth(1).unwrap_or_default().into();
    let mut requests = requests.lock().unwrap();
    let request = Request {
        index: requests.len(),
        path,
        head,
        time: Instant::now(),
    };
    requests.push(request.clone());
    request
}

pub fn reply(status: u16, headers: &[&str], body: &[u8]) -> Vec<u8> {
    let headers: String = headers
        .iter()
        .map(|header| format!("{header}\r\n"))
        .collect();
    let start = format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}");
    [
        format!("{start}Content-Length: {}\r\n\r\n", body.len()).as_bytes(),
        body,
    ]
    .concat()
}

pub fn ok(body: &[u8]) -> Vec<u8> {
    reply(200, &[], body)
}

/// Sound chunks, with text in place of pixels.
pub fn png(text: &str) -> Vec<u8> {
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for chunk in [format!("IDAT{text}"), "IEND".into()] {
        bytes.extend((chunk.len() as u32 - 4).to_be_bytes());
        bytes.extend(chunk.as_bytes());
        bytes.extend(crc32fast::hash(chunk.as_bytes()).to_be_bytes());
    }
    bytes
}
