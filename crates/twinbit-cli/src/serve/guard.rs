//! Keeps other machines and other web sites out.
//!
//! Any page in the user's browser can send requests to loopback. It gives itself away by its Origin,
//! or by its Host if it has pointed its own name here.

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

use super::Problem;
use crate::Failure;

const MIN_TOKEN_LENGTH: usize = 16;
const MAX_ADDRESS_BYTES: usize = 16 << 10;
const COOKIE: &str = "twinbit_token=";

/// Even markup that got into the page could neither run nor load anything.
const ON_EVERY_RESPONSE: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Guard {
    token: Option<String>,
    /// The names of a server that other machines reach are not known, so only its token guards it.
    is_local: bool,
}

impl Guard {
    pub fn new(address: IpAddr, token: Option<OsString>) -> Result<Self, Failure> {
        let is_usable = |token: &String| {
            token.len() >= MIN_TOKEN_LENGTH
                && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let token = match token {
            Some(given) => Some(given.into_string().ok().filter(is_usable).ok_or_else(|| {
                Failure::usage(format!(
                    "TWINBIT_TOKEN must be {MIN_TOKEN_LENGTH} or more letters, digits, - and _"
                ))
            })?),
            None if address.is_loopback() => None,
            None => Some(random_token()?),
        };
        Ok(Self { token, is_local: address.is_loopback() })
    }

    /// What the user opens to get in.
    pub fn url(&self, mut address: SocketAddr) -> String {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let token = self.token.as_ref().map(|token| format!("?token={token}"));
        format!("http://{address}/{}", token.unwrap_or_default())
    }

    /// Refuses a request, answers it, or lets it pass.
    fn screen(&self, request: &Request) -> Result<Option<Response>, Problem> {
        let (headers, uri) = (request.headers(), request.uri());
        if uri.path_and_query().is_some_and(|address| address.as_str().len() > MAX_ADDRESS_BYTES) {
            return Err(Problem::new(
                StatusCode::URI_TOO_LONG,
                "the address is longer than 16 KiB",
            ));
        }
        let is_page = request.method() == Method::GET && uri.path() == "/";
        self.check_sender(headers, is_page)
            .map_err(|cause| Problem::new(StatusCode::FORBIDDEN, cause))?;
        let Some(token) = &self.token else { return Ok(None) };
        let is_right = |given: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
        let in_address = uri.query().and_then(|query| query.strip_prefix("token="));
        if is_page && in_address.is_some_and(is_right) {
            // The cookie lets pictures load, and takes the token out of the address bar.
            let cookie = format!("{COOKIE}{token}; HttpOnly; SameSite=Lax; Path=/");
            return Ok(Some(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()));
        }
        let bearer = text(headers, "authorization").and_then(|value| value.strip_prefix("Bearer "));
        let cookies = text(headers, "cookie").unwrap_or_default().split(';');
        if cookies.filter_map(|pair| pair.trim().strip_prefix(COOKIE)).chain(bearer).any(is_right) {
            return Ok(None);
        }
        let cause = "this server needs its token; open the address that `twinbit serve` printed, \
                     or send `Authorization: Bearer TOKEN`";
        let refusal = Problem::new(StatusCode::UNAUTHORIZED, cause);
        Ok(Some(([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()))
    }

    fn check_sender(&self, headers: &HeaderMap, is_page: bool) -> Result<(), &'static str> {
        let host = text(headers, "host").unwrap_or_default();
        if self.is_local && !names_loopback(host) {
            return Err("the Host header is foreign; use localhost or a loopback address");
        }
        let is_own = |origin: &HeaderValue| {
            ["http", "https"].iter().any(|scheme| *origin == format!("{scheme}://{host}"))
        };
        if !headers.get_all(header::ORIGIN).iter().all(is_own) {
            return Err("the Origin header is foreign; other sites cannot use this server");
        }
        // Another site's pictures and scripts send no Origin. Its links to the page are harmless.
        match text(headers, "sec-fetch-site") {
            Some("cross-site" | "same-site") if !is_page => Err("the request is from another site"),
            _ => Ok(()),
        }
    }
}

fn random_token() -> Result<String, Failure> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Failure::Serve(format!("cannot make a token: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Any port will do, since a tunnel may forward another one.
fn names_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.screen(&request) {
        Ok(None) => next.run(request).await,
        Ok(Some(response)) => response,
        Err(problem) => problem.into_response(),
    };
    let headers = response.headers_mut();
    for (name, value) in ON_EVERY_RESPONSE {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_address_but_loopback_gets_a_token_of_its_own() {
        let token = |address: Ipv4Addr| Guard::new(address.into(), None).unwrap().token;
        assert_eq!(token(Ipv4Addr::LOCALHOST), None);
        let [first, second] = [Ipv4Addr::UNSPECIFIED; 2].map(|any| token(any).unwrap());
        assert!(first.len() == 32 && first != second);
        assert!(Guard::new(Ipv4Addr::UNSPECIFIED.into(), Some("short".into())).is_err());
    }
}
