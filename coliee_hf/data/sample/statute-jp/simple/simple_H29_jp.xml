<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="H29-1-A" label="Y">
<article>2</article>
<t2>
年少者は、保護者の連署を得ないで結んだ自転車の購入契約を取り消すことができる。
</t2>
</pair>
<pair id="H29-1-I" label="N">
<article>2</article>
<t2>
年少者は、渡船による渡航を目的とする契約について、保護者の連署がなかったときは、これを取り消すことができる。
</t2>
</pair>
<pair id="H29-1-U" label="N">
<article>2</article>
<article>3</article>
<t2>
年少者Ａは、偽造された年齢証明書をＢに示した上、保護者の連署を得ないでＢからバイオリンを購入した。この場合、Ａは、その購入を取り消すことができる。
</t2>
</pair>
<pair id="H29-2-A" label="N">
<article>4</article>
<t2>
財産の世話人は、裁判所の許しを受けないで土地を売却することができる。
</t2>
</pair>
<pair id="H29-2-I" label="Y">
<article>5</article>
<t2>
難破した水夫の跡を継いだ親族は、その水夫が生きて現れたとしても、使ってしまった金を弁償する必要はない。
</t2>
</pair>
<pair id="H29-2-U" label="Y">
<article>7</article>
<t2>
口頭による申込みは、その申込みをした日の日没に失効する。
</t2>
</pair>
<pair id="H29-3-A" label="N">
<article>7</article>
<t2>
Ａは、馬を売りたいと持ちかける手紙をＢに送ったが、その提案を取り下げることについては何も触れていなかった。この場合、Ａは、三日後にその提案を取り下げることができる。
</t2>
</pair>
<pair id="H29-3-I" label="Y">
<article>9</article>
<t2>
他人の債務の保証は、証人二人の面前で署名した証書によってするのでなければ、無効である。
</t2>
</pair>
<pair id="H29-3-U" label="N">
<article>9</article>
<article>10</article>
<t2>
Ａは、Ｃ及びＢの妻の二人のみの面前で署名した証書によって、Ｂに土地を売却した。この売買は有効である。
</t2>
</pair>
<pair id="H29-4-A" label="N">
<article>11</article>
<t2>
買主は、売主がじゅうたんを「すばらしい品だ」と言ったというだけで、だまされて買わされたものとしてこれを返品することができる。
</t2>
</pair>
<pair id="H29-4-I" label="Y">
<article>11</article>
<article>12</article>
<t2>
Ａは、Ｂの欺罔によりＢに時計を売却し、Ｂは、これをＣに転売した。Ｃは、対価を支払っており、事情を何も知らなかった。この場合、Ａは、真実を知った時から一年以内に契約を取り消すことができるが、その取消しはＣに影響を及ぼさない。
</t2>
</pair>
<pair id="H29-4-U" label="Y">
<article>13</article>
<t2>
脅されて怖くなり絵画を売り渡した者は、事情を知らずにこれを購入した者からも、その絵画を返してもらうことができる。
</t2>
</pair>
<pair id="H29-5-A" label="N">
<article>16</article>
<t2>
代理人を称した者は、相手方が授権のないことを知っていたときであっても、相手方の損失を填補しなければならない。
</t2>
</pair>
<pair id="H29-5-I" label="Y">
<article>18</article>
<t2>
賃金債権は、支払期日から八年を経過したときに失効する。
</t2>
</pair>
<pair id="H29-5-U" label="N">
<article>18</article>
<article>19</article>
<t2>
ＡのＢに対する荷車の代金債権は、五年前に支払期日が到来した。Ｂは、支払をしたことも債務を認めたこともないが、Ａは、二年前に督促をしていた。この場合、Ａの債権は失効していない。
</t2>
</pair>
<pair id="H29-6-A" label="Y">
<article>25</article>
<t2>
落とし物を十日以内に教区の書記に届け出た拾得者は、所有者が返還を求めたときは、その価額の十分の一を受けることができる。
</t2>
</pair>
<pair id="H29-6-I" label="N">
<article>27</article>
<t2>
蜜蜂の群れの飼い主は、追跡を断念した後も、なおその所有者である。
</t2>
</pair>
<pair id="H29-6-U" label="Y">
<article>28</article>
<t2>
Ａは、正午に公認市場でＢからランプを買った。そのランプがＣのものであったとしても、Ａはその所有者となる。
</t2>
</pair>
<pair id="H29-7-A" label="N">
<article>30</article>
<t2>
Ａは、畑をＢに売却した後、Ｃにも売却し、Ｃは、買受けの時に先行する売買を知っていた。この場合、Ｃが先に地籍帳に記入されれば、Ｃがその所有者となる。
</t2>
</pair>
<pair id="H29-7-I" label="N">
<article>31</article>
<t2>
共同放牧地を、許しを得ることなく十五年にわたり公然と占用した者は、その所有者となる。
</t2>
</pair>
<pair id="H29-7-U" label="Y">
<article>32</article>
<t2>
Ａのりんご園から隣のＢが持つ庭に落下したりんごは、Ｂのものとなる。
</t2>
</pair>
<pair id="H29-8-A" label="Y">
<article>34</article>
<t2>
航行可能な運河によって至ることができる土地の所有者は、隣の土地を横断する必要通路の権利を有しない。
</t2>
</pair>
<pair id="H29-8-I" label="N">
<article>35</article>
<article>35-2</article>
<t2>
上流の土地の所有者は、渇水が宣言されている間であっても、水車のために小川の流量の四分の一を取水することができる。
</t2>
</pair>
<pair id="H29-8-U" label="N">
<article>36</article>
<t2>
Ａ、Ｂ及びＣは、一そうのボートを等しい割合で持ち合っている。Ａ及びＢは、Ｃの意向に反してそのボートを売ることができる。
</t2>
</pair>
<pair id="H29-9-A" label="Y">
<article>38</article>
<t2>
修理人は、以前の代金を理由として、修理した物を留め置くことはできない。
</t2>
</pair>
<pair id="H29-9-I" label="N">
<article>39</article>
<t2>
貸金のかたとして腕時計を預かっている債権者は、これを自由に身に着けることができる。
</t2>
</pair>
<pair id="H29-9-U" label="N">
<article>42</article>
<t2>
利息は、当事者がその旨の合意をしたときは、更に利息を生ずる。
</t2>
</pair>
<pair id="H29-10-A" label="Y">
<article>43</article>
<t2>
それまで予定どおりに履行してきたＡは、大しけで船の出入りが止められたため、買主に商品を届けることができなかった。この場合、Ａは、遅れた日数分の賠償をする必要はない。
</t2>
</pair>
<pair id="H29-10-I" label="Y">
<article>45</article>
<t2>
保証人は、その同意がないのに債権者が債務者に支払の猶予を与えたときは、免責される。
</t2>
</pair>
<pair id="H29-10-U" label="N">
<article>46</article>
<t2>
Ａは、Ｂに小麦粉を売り、海路で発送したが、小麦粉は、航海の途中で不慮の事故により駄目になった。この場合、その損失はＢが負担する。
</t2>
</pair>
<pair id="H29-11-A" label="N">
<article>47</article>
<article>48</article>
<t2>
公開の競りで買った物品に隠れた欠陥を発見した買主は、六十日以内に通知して、これを返品することができる。
</t2>
</pair>
<pair id="H29-11-I" label="Y">
<article>50</article>
<t2>
通知から十四日を経ても家主が雨漏りのする屋根を直さないときは、借家人は、これを直させて、その費用を家賃から差し引くことができる。
</t2>
</pair>
<pair id="H29-11-U" label="N">
<article>52</article>
<t2>
大家は、契約期間が満了していれば、誰にも害を与えていない入居者を元日にアパートから追い出すことができる。
</t2>
</pair>
<pair id="H29-12-A" label="Y">
<article>54</article>
<t2>
ホテルは、一切責めを負わない旨の貼り紙をロビーに出していたとしても、宿泊者の部屋から盗まれたスーツケースについて弁償しなければならない。
</t2>
</pair>
<pair id="H29-12-I" label="Y">
<article>54</article>
<article>55</article>
<t2>
渡船業者は、夜を越す航海における乗客の手荷物の盗難について責任を負う。
</t2>
</pair>
<pair id="H29-12-U" label="N">
<article>57</article>
<t2>
Ａは、Ｂの犬を棒でからかい続けた末、その犬にかまれた。この場合、Ｂは、不注意がなかったとしても、Ａに賠償金を支払わなければならない。
</t2>
</pair>
</dataset>
