# The input formats of the planted bugs: a spec, and the C++ that reads it.

array:
  input:
    - N: int(1, 2 * 10**5)
    - A: ints(N, -10**9, 10**9)
  read: |
    int n; cin >> n; vector<ll> a(n); for (ll& x : a) cin >> x;

pair:
  input:
    - A: int(1, 10**18)
      B: int(1, 10**18)
  read: |
    ll a, b; cin >> a >> b;

letters:
  input:
    - S: string(1, 10**5, "a-z")
  read: |
    string s; cin >> s; int n = s.size();

brackets:
  input:
    - S: string(1, 10**5, "()")
  read: |
    string s; cin >> s;

tree:
  input:
    - N: int(1, 10**5)
    - T: tree(N)
  read: |
    int n; cin >> n; vector<pair<int, int>> edges(n - 1); vector<vector<int>> next(n + 1);
    for (auto& [u, v] : edges) { cin >> u >> v; next[u].push_back(v); next[v].push_back(u); }

parents:
  input:
    - N: int(1, 10**5)
    - P: parents(N)
  read: |
    int n; cin >> n; vector<int> parent(n + 1); for (int v = 2; v <= n; v++) cin >> parent[v];

graph:
  input:
    - N: int(1, 10**5)
      M: int(0, 10**5)
    - E: graph(N, M)
  read: |
    int n, m; cin >> n >> m; vector<vector<int>> next(n + 1);
    for (int i = 0, u, v; i < m; i++) { cin >> u >> v; next[u].push_back(v); next[v].push_back(u); }

roads:
  input:
    - N: int(1, 10**5)
      M: int(0, 10**5)
    - E: graph(N, M, directed=True, weights=(1, 10**9))
  read: |
    int n, m; cin >> n >> m; vector<vector<pair<int, ll>>> out(n + 1);
    for (int i = 0, u, v, w; i < m; i++) { cin >> u >> v >> w; out[u].push_back({v, w}); }

queries:
  input:
    - N: int(1, 10**5)
      Q: int(1, 10**5)
    - A: ints(N, 0, 10**9)
    - repeat: Q
      lines:
        - one_of:
            - kind: 1
              i: int(1, N)
              x: int(0, 10**9)
            - kind: 2
              l: int(1, N)
              r: int(l, N)
  read: |
    int n, q; cin >> n >> q; vector<ll> a(n + 1); for (int i = 1; i <= n; i++) cin >> a[i];
    vector<array<int, 3>> queries(q); for (auto& [kind, x, y] : queries) cin >> kind >> x >> y;
