# Each program is right when BUG is false. `minimum` is a failing input with the fewest values and
# letters and, among those, the least sum. In it, "/" ends a line, "0*5" is five zeros, and "1..9"
# counts up.

sum_in_32_bits:
  shape: array
  minimum: 3 / 147483648 1000000000 1000000000
  code: |
    ll sum = accumulate(a.begin(), a.end(), 0LL); cout << (BUG ? (int)sum : sum);

best_subarray_may_be_empty:
  shape: array
  minimum: 1 / -1
  code: |
    ll best = BUG ? 0 : a[0], here = 0;
    for (ll x : a) here = max(here + x, x), best = max(best, here);
    cout << best;

runner_up_ties_with_winner:
  shape: array
  minimum: 2 / 0 0
  code: |
    sort(a.rbegin(), a.rend());
    if (!BUG) a.erase(unique(a.begin(), a.end()), a.end());
    if (a.size() > 1) cout << a[1]; else cout << "none";

last_run_is_forgotten:
  shape: array
  minimum: 2 / 0 1
  code: |
    int best = 1, run = 1;
    for (int i = 1; i < n; i++) if (a[i] > a[i - 1]) run++; else best = max(best, run), run = 1;
    cout << (BUG ? best : max(best, run));

equal_pairs_in_32_bits:
  shape: array
  minimum: 46342 / 0*46342
  code: |
    map<ll, ll> times; for (ll x : a) times[x]++;
    ll pairs = 0; for (auto [x, c] : times) pairs += (BUG ? (int)(c * (c - 1)) : c * (c - 1)) / 2;
    cout << pairs;

buffer_for_half_the_bound:
  shape: array
  minimum: 100001 / 0*100000 1
  code: |
    cout << accumulate(a.begin(), a.begin() + (BUG ? min(n, 100000) : n), 0LL);

infinity_too_small:
  shape: array
  minimum: 2 / -1 1000000000
  code: |
    ll best = BUG ? 1e9 : 1e18;
    for (int i = 1; i < n; i++) best = min(best, abs(a[i] - a[i - 1]));
    cout << (n > 1 ? best : -1);

remainder_of_a_negative:
  shape: array
  minimum: 1 / -1
  code: |
    int odd = 0; for (ll x : a) odd += BUG ? x % 2 == 1 : x % 2 != 0; cout << odd;

product_ignores_two_negatives:
  shape: array
  minimum: 3 / 0 -1 -1
  code: |
    sort(a.begin(), a.end());
    if (n < 2) return 0;
    cout << (BUG ? a[n - 1] * a[n - 2] : max(a[n - 1] * a[n - 2], a[0] * a[1]));

ceiling_by_adding_one:
  shape: pair
  minimum: 2 2
  code: |
    cout << (BUG && b > 1 ? a / b + 1 : (a + b - 1) / b);

square_root_in_doubles:
  shape: pair
  minimum: 1 4503599761588223
  code: |
    ll root = sqrt((double)(a + b));
    while (!BUG && root * root > a + b) root--;
    cout << root;

matches_may_overlap:
  shape: letters
  minimum: ababa
  code: |
    int found = 0;
    for (size_t at = s.find("aba"); at != s.npos; at = s.find("aba", at + (BUG ? 3 : 1))) found++;
    cout << found;

only_odd_palindromes:
  shape: letters
  minimum: aa
  code: |
    int best = 1;
    for (int i = 0; i < n; i++) for (int even = 0; even < (BUG ? 1 : 2); even++)
      for (int l = i, r = i + even; l >= 0 && r < n && r - l < 50 && s[l] == s[r]; l--, r++)
        best = max(best, r - l + 1);
    cout << best;

alphabet_of_25:
  shape: letters
  minimum: z
  code: |
    int kinds = 0;
    for (char c = 'a'; c < 'z' + !BUG; c++) kinds += s.find(c) != s.npos;
    cout << kinds;

run_length_of_one_digit:
  shape: letters
  minimum: aaaaaaaaaa
  code: |
    size_t length = 0;
    for (int i = 0, j = 0; i < n; i = j) {
      while (j < n && s[j] == s[i]) j++;
      length += 1 + (BUG ? 1 : to_string(j - i).size());
    }
    cout << length;

matcher_never_backs_up:
  shape: letters
  minimum: aaab
  code: |
    string pattern = "aab"; int matched = 0;
    for (char c : s) if (matched < 3) matched = c == pattern[matched] ? matched + 1 : c == 'a';
    cout << (BUG ? matched == 3 : s.find(pattern) != s.npos);

brackets_only_counted:
  shape: brackets
  minimum: )(
  code: |
    int depth = 0, lowest = 0;
    for (char c : s) depth += c == '(' ? 1 : -1, lowest = min(lowest, depth);
    cout << (depth == 0 && (BUG || lowest == 0));

diameter_from_one_search:
  shape: tree
  minimum: 3 / 1 2 / 1 3
  code: |
    auto d = distances(next, 1);
    if (!BUG) d = distances(next, max_element(d.begin(), d.end()) - d.begin());
    cout << *max_element(d.begin(), d.end());

edges_name_the_parent_first:
  shape: tree
  minimum: 2 / 2 1
  code: |
    vector<vector<int>> down(n + 1); for (auto [u, v] : edges) down[u].push_back(v);
    auto d = distances(BUG ? down : next, 1);
    cout << *max_element(d.begin(), d.end());

cover_by_alternate_levels:
  shape: tree
  minimum: 6 / 1 2 / 1 3 / 1 4 / 2 5 / 2 6
  code: |
    auto d = distances(next, 1);
    vector<int> order(n), taken(n + 1); iota(order.begin(), order.end(), 1);
    sort(order.begin(), order.end(), [&](int u, int v) { return d[u] > d[v]; });
    int odd = 0, cover = 0;
    for (int v : order) {
      odd += d[v] % 2, cover += taken[v];
      for (int u : next[v]) if (d[u] < d[v] && !taken[v]) taken[u] = 1;
    }
    cout << (BUG ? min(odd, n - odd) : cover);

jump_table_too_short:
  shape: parents
  minimum: 1025 / 1..1024
  code: |
    int v = n, depth = 0;
    while (v > 1 && (!BUG || depth < 1023)) v = parent[v], depth++;
    cout << depth;

bipartite_from_one_vertex:
  shape: graph
  minimum: 4 3 / 2 3 / 2 4 / 3 4
  code: |
    vector<int> d(n + 1, -1); bool fine = true;
    for (int v = 1; v <= (BUG ? 1 : n); v++) if (d[v] < 0) search(next, v, d);
    for (int v = 1; v <= n; v++) for (int u : next[v]) fine &= d[v] < 0 || d[u] != d[v];
    cout << fine;

components_as_in_a_forest:
  shape: graph
  minimum: 4 3 / 1 2 / 1 3 / 2 3
  code: |
    vector<int> d(n + 1, -1); int parts = 0;
    for (int v = 1; v <= n; v++) if (d[v] < 0) search(next, v, d), parts++;
    cout << (BUG ? max(n - m, 1) : parts);

dijkstra_settles_on_push:
  shape: roads
  minimum: 3 3 / 1 2 3 / 1 3 1 / 3 2 1
  code: |
    vector<ll> d(n + 1, -1); set<pair<ll, int>> open{{d[1] = 0, 1}};
    while (!open.empty()) {
      auto [far, u] = *open.begin(); open.erase(open.begin());
      for (auto [v, w] : out[u]) if (d[v] < 0 || (!BUG && far + w < d[v]))
        open.erase({d[v], v}), open.insert({d[v] = far + w, v});
    }
    for (ll far : d) cout << far << ' ';

distance_in_32_bits:
  shape: roads
  minimum: 4 3 / 1 2 147483648 / 2 3 1000000000 / 3 4 1000000000
  code: |
    vector<ll> d(n + 1, -1); set<pair<ll, int>> open{{d[1] = 0, 1}};
    while (!open.empty()) {
      auto [far, u] = *open.begin(); open.erase(open.begin());
      for (auto [v, w] : out[u]) if (d[v] < 0 || far + w < d[v])
        open.erase({d[v], v}), open.insert({d[v] = far + w, v});
    }
    for (ll far : d) cout << (BUG ? (int)far : far) << ' ';

visited_means_cycle:
  shape: roads
  minimum: 2 1 / 2 1 1
  code: |
    vector<int> state(n + 1); bool cycle = false;
    function<void(int)> visit = [&](int u) {
      state[u] = 1;
      for (auto [v, w] : out[u]) if (!state[v]) visit(v); else cycle |= BUG || state[v] == 1;
      state[u] = 2;
    };
    for (int v = 1; v <= n; v++) if (!state[v]) visit(v);
    cout << cycle;

sums_stale_after_update:
  shape: queries
  minimum: 1 2 / 0 / 1 1 1 / 2 1 1
  code: |
    Fenwick sums(a);
    for (auto [kind, x, y] : queries)
      if (kind == 2) cout << sums.upto(y) - sums.upto(x - 1) << '\n';
      else if (!BUG) sums.add(x, y - a[x]), a[x] = y;

update_forgets_the_new_value:
  shape: queries
  minimum: 1 3 / 0 / 1 1 1 / 1 1 0 / 2 1 1
  code: |
    Fenwick sums(a);
    for (auto [kind, x, y] : queries)
      if (kind == 2) cout << sums.upto(y) - sums.upto(x - 1) << '\n';
      else sums.add(x, y - a[x]), a[x] = BUG ? a[x] : y;

range_from_the_start:
  shape: queries
  minimum: 2 1 / 1 0 / 2 2 2
  code: |
    Fenwick sums(a);
    for (auto [kind, x, y] : queries)
      if (kind == 2) cout << sums.upto(y) - sums.upto(BUG && x == 2 ? 0 : x - 1) << '\n';
      else sums.add(x, y - a[x]), a[x] = y;

last_item_of_a_block_is_lost:
  shape: queries
  minimum: 64 1 / 0*63 1 / 2 1 64
  code: |
    Fenwick sums(a);
    for (auto [kind, x, y] : queries)
      if (kind == 2) cout << sums.upto(y - (BUG && y % 64 == 0)) - sums.upto(x - 1) << '\n';
      else sums.add(x, y - a[x]), a[x] = y;
