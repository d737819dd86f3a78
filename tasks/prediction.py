"""The stages of a batch prediction."""

from prefect import Task
from prefect.cache_policies import NO_CACHE

from assay.lifecycle.references import find_model
from assay.prediction import predict_file

find = Task(find_model, name="find", cache_policy=NO_CACHE, persist_result=False)
predict = Task(predict_file, name="predict", cache_policy=NO_CACHE, persist_result=False)
