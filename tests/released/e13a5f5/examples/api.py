import wordplus as wp

corpus = wp.Corpus("sample", max_tokens=50_000)
model = wp.train(corpus, dim=50, seed=1)
model.save("my-model")
assert wp.load_model("my-model").words == model.words

mini = wp.load_model("wikipedia-mini")
summed, target = mini.view("sum"), mini.view("target")
print(summed.neighbours("river", 5))
assert summed.similarity("river", "lake") > summed.similarity("river", "piano")

summed.subset(["river", "lake"]).save("two.vec")
assert len(wp.load_vectors("two.vec").words) == 2

result = wp.evaluate(summed, "wordsim353")
print(result.score, result.interval, result.coverage)

gain = wp.compare(result, wp.evaluate(target, "wordsim353"))
print(gain.difference, gain.interval, gain.p)

views = {"mine": lambda model: model.target + 0.5 * model.context}
tables = wp.compare_views(mini, ["wordsim353", "google semantic"], views)
print(tables.contrasts.query("first == 'mine'")[["benchmark", "second", "difference", "low", "high"]])

bert = wp.Transformer(layers=[8, 9], pooling="first")
text = "The <strong>bank</strong> of the <strong>river</strong> gave way."
assert bert.encode([text]).shape == (2, 2 * 768)
assert bert.by_layer([text]).shape == (13, 2, 768)

ensemble = wp.Ensemble([(2, bert), (1, wp.StaticEncoder(summed))], normalise=True)
print(ensemble.similarity(text))

pairs = wp.read_pairs("examples-en")
ours = wp.score_pairs(ensemble.predict(pairs), pairs)
theirs = wp.score_pairs(wp.system("baseline").predict(pairs), pairs)
print(wp.compare(ours["subtask2"], theirs["subtask2"]))

usages = wp.read_usages("examples-en")
cosines = wp.cosine(bert.encode(usages["sentence1"]), bert.encode(usages["sentence2"]))
print(wp.score_usages(cosines, usages))
