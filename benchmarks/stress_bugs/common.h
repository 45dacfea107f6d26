#include <bits/stdc++.h>
using namespace std;
using ll = long long;

void search(const vector<vector<int>>& next, int start, vector<int>& distance) {
    vector<int> queue{start};
    distance[start] = 0;
    for (size_t at = 0; at < queue.size(); at++)
        for (int v : next[queue[at]])
            if (distance[v] < 0) distance[v] = distance[queue[at]] + 1, queue.push_back(v);
}

vector<int> distances(const vector<vector<int>>& next, int start) {
    vector<int> distance(next.size(), -1);
    search(next, start, distance);
    return distance;
}

struct Fenwick {
    vector<ll> sums;
    explicit Fenwick(const vector<ll>& values) : sums(values.size()) {
        for (size_t at = 1; at < values.size(); at++) add(at, values[at]);
    }
    void add(size_t at, ll change) {
        for (; at < sums.size(); at += at & -at) sums[at] += change;
    }
    ll upto(int at) const { return at ? sums[at] + upto(at & (at - 1)) : 0; }
};
