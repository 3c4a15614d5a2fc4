// The key that this tab signed in with.

const SECRET = "earmark-key";
const REVOKED = "earmark-revoked";

export const session = {
  /** Its `name` and `scope`, once the service has accepted it. */
  key: null,

  get secret() {
    return sessionStorage.getItem(SECRET);
  },

  remember: (secret) => sessionStorage.setItem(SECRET, secret),
  forget: () => sessionStorage.removeItem(SECRET),

  /** Loading the page afresh leaves no names or audio in it for the next person. */
  end({ revoked = false } = {}) {
    this.forget();
    if (revoked) sessionStorage.setItem(REVOKED, "true");
    document.body.hidden = true;
    location.replace(location.pathname);
  },

  /** True once, after the page has loaded afresh because its key stopped working. */
  takeRevocation() {
    const wasRevoked = sessionStorage.getItem(REVOKED) !== null;
    sessionStorage.removeItem(REVOKED);
    return wasRevoked;
  },
};
