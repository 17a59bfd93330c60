// Long enough for a link that took the other page for dead to have ended.
setTimeout(() => history.back(), 700);
