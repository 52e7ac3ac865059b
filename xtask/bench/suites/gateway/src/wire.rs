//! The least that a client can do: send a line or an HTTP request, and read the answer's bytes.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{ChildStdin, ChildStdout},
};

const BUFFER: usize = 1 << 20;

pub enum Wire {
    Stdio(ChildStdin, BufReader<ChildStdout>),
    Http(Http),
}

impl Wire {
    pub fn stdio(input: ChildStdin, output: ChildStdout) -> Self {
        Self::Stdio(input, BufReader::with_capacity(BUFFER, output))
    }

    pub fn send(&mut self, message: &str) {
        match self {
            Self::Stdio(input, _) => input.write_all(format!("{message}\n").as_bytes()).unwrap(),
            Self::Http(http) => http.post(message),
        }
    }

    pub fn receive(&mut self, message: &mut Vec<u8>) {
        message.clear();
        match self {
            Self::Stdio(_, output) => assert_ne!(
                output.read_until(b'\n', message).unwrap(),
                0,
                "the process ended"
            ),
            Self::Http(http) => http.read_body(message),
        }
    }

    pub fn notify(&mut self, message: &str) {
        self.send(message);
        if let Self::Http(http) = self {
            http.read_body(&mut Vec::new());
        }
    }

    /// Sends a request whose answer is never read.
    pub fn abandon(&mut self, message: &str) {
        self.send(message);
        if let Self::Http(http) = self {
            let fresh = connect(http.port).expect("it is listening");
            http.abandoned
                .push(std::mem::replace(&mut http.stream, fresh).into_inner());
        }
    }
}

/// HTTP/1.1 on one connection that is kept alive.
pub struct Http {
    port: u16,
    stream: BufReader<TcpStream>,
    session: String,
    abandoned: Vec<TcpStream>,
}

fn connect(port: u16) -> Option<BufReader<TcpStream>> {
    let stream = TcpStream::connect(("127.0.0.1", port)).ok()?;
    stream.set_nodelay(true).unwrap();
    Some(BufReader::with_capacity(BUFFER, stream))
}

impl Http {
    pub fn connect(port: u16) -> Option<Self> {
        Some(Self {
            port,
            stream: connect(port)?,
            session: String::new(),
            abandoned: Vec::new(),
        })
    }

    fn post(&mut self, body: &str) {
        let (port, session, length) = (self.port, &self.session, body.len());
        let request = format!(
            "POST / HTTP/1.1\r\nhost: 127.0.0.1:{port}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\nmcp-protocol-version: 2025-11-25\r\n\
             {session}content-length: {length}\r\n\r\n{body}"
        );
        self.stream.get_mut().write_all(request.as_bytes()).unwrap();
    }

    fn read_body(&mut self, body: &mut Vec<u8>) {
        let mut length = 0;
        for line in self
            .stream
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
        {
            match line.split_once(": ") {
                Some(("content-length", value)) => length = value.parse().unwrap(),
                Some(("mcp-session-id", _)) => self.session = format!("{line}\r\n"),
                Some(("transfer-encoding", _)) => panic!("expected a reply of known length"),
                _ => {}
            }
        }
        self.stream.by_ref().take(length).read_to_end(body).unwrap();
    }
}
