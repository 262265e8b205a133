//! A tile server on 127.0.0.1.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

type Answer = dyn Fn([u32; 3]) -> (u16, Vec<u8>) + Send + Sync;

pub struct Server {
    /// With a key in it.
    pub address: String,
    asked: Arc<Mutex<Vec<[u32; 3]>>>,
}

impl Server {
    pub const KEY: &str = "s3cr3tk3y";

    /// `answer` gives the status and the body for a zoom, x and y.
    pub fn start(answer: impl Fn([u32; 3]) -> (u16, Vec<u8>) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!(
            "http://{}/{{z}}/{{x}}/{{y}}.png?key={}",
            listener.local_addr().unwrap(),
            Self::KEY
        );
        let (asked, answer) = (Arc::<Mutex<Vec<_>>>::default(), Arc::new(answer));
        let log = asked.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (log.clone(), answer.clone());
                std::thread::spawn(move || serve(&stream, &log, &*answer));
            }
        });
        Self { address, asked }
    }

    /// The tiles that were asked for since the last call.
    pub fn asked(&self) -> Vec<[u32; 3]> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

fn serve(mut stream: &TcpStream, log: &Mutex<Vec<[u32; 3]>>, answer: &Answer) -> Option<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request = lines.next()?;
    lines.find(String::is_empty)?;
    let numbers: Vec<u32> = request
        .split(['/', '.'])
        .filter_map(|part| part.parse().ok())
        .take(3)
        .collect();
    let place = numbers.try_into().ok()?;
    log.lock().unwrap().push(place);
    let (status, body) = answer(place);
    let head = format!(
        "HTTP/1.1 {status} Answer\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok()
}
