import wordplus as wp

model = wp.train("sample")  # or a file, folder or glob
summed, target = model.view("centred sum"), model.view("target")
print(summed.neighbours("water"))
print(wp.compare(wp.evaluate(summed, "wordsim353"), wp.evaluate(target, "wordsim353")))
summed.save("plus.vec")

system = wp.system("light", language="en")  # "pair" downloads larger models
print(system.similarity("The <strong>bank</strong> of the <strong>river</strong> gave way."))
